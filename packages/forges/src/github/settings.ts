import { createPrivateKey } from "node:crypto";
import { fileFrom, matching, optional, scalar, section, token } from "@forgehand/config";
import { z } from "zod";

export const GITHUB_COM = "https://github.com";
export const KEY_FILE = ".pem file that GitHub made for the App";

/** The front page, for any address of GitHub's own hosts. Null for an Enterprise Server. */
export function hostedUrl(url: string): string | null {
  // On github.com, a path can only be a page that was copied along.
  if (/^https?:\/\/(?:api\.|www\.)?github\.com(?:\/|$)/.test(url)) return GITHUB_COM;
  const host = /^https?:\/\/(?:api\.)?([\w-]+\.ghe\.com)$/.exec(url)?.[1];
  return host ? `https://${host}` : null;
}

export const isHostedGitHub = (url: string) => hostedUrl(url) === url;

/** GitHub's own hosts, github.com and NAME.ghe.com, have the API on another. Enterprise Server has it below its address. */
export function apiUrls(url: string): { rest: string; graphQl: string } {
  if (!isHostedGitHub(url)) return { rest: `${url}/api/v3`, graphQl: `${url}/api/graphql` };
  const rest = url.replace("://", "://api.");
  return { rest, graphQl: `${rest}/graphql` };
}

/** Undefined unless it is an RSA key in PEM form. A variable of one line may write each line end as `\n`. */
export function toPrivateKey(text: string): string | undefined {
  const pem = text.replaceAll("\\n", "\n").replaceAll("\r\n", "\n").trim();
  try {
    return createPrivateKey(pem).asymmetricKeyType === "rsa" ? pem : undefined;
  } catch {
    return undefined;
  }
}

function app(folder: string) {
  const notAKey = `no private key. Give the whole ${KEY_FILE}.`;
  const id = matching(/^[\w.]+$/, "must be the App ID or the Client ID, from the App's settings.");
  const keyFile = fileFrom(folder).refine((file) => toPrivateKey(file.text), `holds ${notAKey}`);
  return section({
    id: id.describe("The App's App ID or Client ID."),
    privateKey: optional(scalar(`is ${notAKey}`, toPrivateKey), "Its key in PEM form. `\\n` may stand for a line end."),
    privateKeyFile: optional(keyFile, "The file that holds that key, in place of `privateKey`."),
  })
    .refine((own) => !own.privateKey !== !own.privateKeyFile, "needs either privateKeyFile or privateKey.")
    .meta({ oneOf: [{ required: ["privateKey"] }, { required: ["privateKeyFile"] }] })
    .transform((own) => ({
      id: own.id,
      privateKey: own.privateKey ?? toPrivateKey(own.privateKeyFile?.text ?? "") ?? "",
      keyFile: own.privateKeyFile?.path,
    }));
}

export function settings(folder: string) {
  return z
    .object({
      token: optional(token, "The access token of the bot's account.", "Required, unless there is an `app`"),
      app: optional(app(folder), "A GitHub App, in place of a token."),
    })
    .refine((own) => own.token || own.app, {
      path: ["token"],
      error: "is missing. Add it, or an app with its id and key.",
    })
    .refine((own) => !(own.token && own.app), { path: ["app"], error: "is set as well as token. Keep one of them." })
    .meta({ oneOf: [{ required: ["token"] }, { required: ["app"] }] })
    .transform((own) => ({ token: own.token ?? null, app: own.app ?? null }));
}
