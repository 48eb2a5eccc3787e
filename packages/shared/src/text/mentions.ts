/** The names after an `@`, in lower case and each once. Addresses, teams and scoped packages are none. */
export function mentionsIn(text: string): string[] {
  const names = [...text.matchAll(/(?<![\w@/])@(\w[\w.-]{0,99})(\/\w)?/g)].flatMap(([, name = "", scope]) =>
    scope ? [] : name.slice(0, name.search(/\w[.-]{0,99}$/) + 1).toLowerCase(),
  );
  return [...new Set(names)];
}
