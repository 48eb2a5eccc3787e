/** People mention a GitHub App without the end of its login. */
export const mentionNameOf = (login: string) => login.replace(/\[bot\]$/, "");
