// Git's SSH signatures, as OpenSSH's PROTOCOL.sshsig describes them.
import { createHash, sign } from "node:crypto";

/** `publicKey` is as in a .pub file, of an Ed25519 or RSA key. `privateKey` is in PEM form. */
export type SigningKey = { publicKey: string; privateKey: string };

const MAGIC = Buffer.from("SSHSIG");
const VERSION = 1;
const HASH = "sha512";

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const fields = (...values: (string | Buffer)[]) =>
  Buffer.concat(values.flatMap((value) => [uint32(Buffer.byteLength(value)), Buffer.from(value)]));

/** The lines that `ssh-keygen -Y sign -n git` would print. The same payload always gives the same lines. */
export function signatureOf(payload: string, { publicKey, privateKey }: SigningKey): string[] {
  const [kind = "", encoded = ""] = publicKey.split(" ");
  const [algorithm, digest] = kind === "ssh-rsa" ? ["rsa-sha2-512", HASH] : [kind, null];
  const purpose = fields("git", "", HASH);
  const signed = Buffer.concat([MAGIC, purpose, fields(createHash(HASH).update(payload).digest())]);
  const signature = fields(algorithm, sign(digest, signed, privateKey));
  const whole = Buffer.concat([
    MAGIC,
    uint32(VERSION),
    fields(Buffer.from(encoded, "base64")),
    purpose,
    fields(signature),
  ]);
  const lines = whole.toString("base64").match(/.{1,70}/g) ?? [];
  return ["-----BEGIN SSH SIGNATURE-----", ...lines, "-----END SSH SIGNATURE-----"];
}
