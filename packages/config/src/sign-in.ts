import { isIP } from "node:net";
import { optional } from "./keys.ts";
import { scalar, section, token, webUrl } from "./values.ts";

export const oauth = section({
  clientId: token.describe("The application's client ID."),
  clientSecret: token.describe("Its client secret."),
  url: optional(webUrl, "The forge's front page as browsers reach it.", "The forge's `url`"),
});

export const addressRange = scalar("must be an IP address, or a range such as 10.0.0.0/8.", (value) => {
  const [, address = "", bits] = /^([\da-f.:]+)(?:\/([1-9]\d{0,2}))?$/i.exec(value) ?? [];
  return isIP(address) && Number(bits ?? 0) <= (isIP(address) === 4 ? 32 : 128) ? value : undefined;
});

/** Where a forge sends the browser back to. Its application must have exactly this address. */
export const signInCallback = ({ publicUrl }: { publicUrl: string }, forge: string) =>
  `${publicUrl}/login/${forge}/callback`;
