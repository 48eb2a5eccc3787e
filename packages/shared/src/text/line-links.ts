const LINES_PAGE =
  /^\/[\w.-]+\/[\w.-]+(?:\/[a-z]{1,6}){1,2}\/[\da-f]{40,64}\/([\w.~%/-]+)(?:\?[a-z]{1,7}=\w{1,6})?#L(\d{1,9})(?:-L(\d{1,9}))?$/;

/** The `path:line` that a link to a file's lines leads to, or null for any other page. `page` starts at `/owner`. */
export function linesCitedBy(page: string): string | null {
  const [, path, first, last] = LINES_PAGE.exec(page) ?? [];
  if (!path) return null;
  try {
    const name = decodeURIComponent(path);
    return name.split("/").includes("..") ? null : `${name}:${first}${last ? `-${last}` : ""}`;
  } catch {
    return null;
  }
}

/** A citation as the text of a Markdown link. */
export const citationLabel = (citation: string) => citation.replace(/[\\`*_[\]|~]/g, "\\$&");
