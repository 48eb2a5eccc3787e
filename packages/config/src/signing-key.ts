// Reads a private key as ssh-keygen writes it. OpenSSH's PROTOCOL.key describes the format, which Node does not read.
import { createPrivateKey, type JsonWebKey } from "node:crypto";

/** `publicKey` is as in a .pub file, without the comment. `privateKey` is in PEM form. */
export type KeyPair = { publicKey: string; privateKey: string };

const ARMOUR = /^-----BEGIN OPENSSH PRIVATE KEY-----\n([^-]+)-----END OPENSSH PRIVATE KEY-----$/;
const MAGIC = "openssh-key-v1\0";
const MAKE_ONE = "Make one with: ssh-keygen -t ed25519 -N '' -f id_signing";

function readerOf(bytes: Buffer) {
  let at = 0;
  const skip = (count: number) => bytes.subarray(at, (at += count));
  return { skip, field: () => skip(skip(4).readUInt32BE()) };
}
type Reader = ReturnType<typeof readerOf>;

function ed25519({ field }: Reader): JsonWebKey {
  const [point, seed] = [field(), field().subarray(0, 32)];
  return { kty: "OKP", crv: "Ed25519", x: point.toString("base64url"), d: seed.toString("base64url") };
}

function rsa({ field }: Reader): JsonWebKey {
  const next = () => BigInt(`0x${field().toString("hex")}`);
  const [n, e, d, qi, p, q] = [next(), next(), next(), next(), next(), next()];
  const numbers = Object.entries({ n, e, d, qi, p, q, dp: d % (p - 1n), dq: d % (q - 1n) }).map(([name, value]) => {
    const hex = value.toString(16);
    return [name, Buffer.from(hex.length % 2 ? `0${hex}` : hex, "hex").toString("base64url")] as const;
  });
  return { kty: "RSA", ...Object.fromEntries(numbers) };
}

/** The kinds whose signatures have nothing random in them, so that a retry makes the very same commit. */
const READERS = new Map([
  ["ssh-ed25519", ed25519],
  ["ssh-rsa", rsa],
]);

/** The key, or what is wrong with the file, in words that follow the setting's name. */
export function readSigningKey(text: string): KeyPair | string {
  if (/^(?:ssh|ecdsa|sk)-/.test(text)) return "names a public key. Give the private one, whose name has no .pub.";
  const bytes = Buffer.from(ARMOUR.exec(text.trim())?.[1] ?? "", "base64");
  const { skip, field } = readerOf(bytes);
  if (skip(MAGIC.length).toString() !== MAGIC) return `holds no private key in OpenSSH's format. ${MAKE_ONE}`;
  try {
    if (field().toString() !== "none") return "holds a key with a passphrase. Remove that with: ssh-keygen -p -f FILE";
    const [_derivation, _options, _count, publicKey, secret] = [field(), field(), skip(4), field(), readerOf(field())];
    secret.skip(8);
    const kind = secret.field().toString();
    const read = READERS.get(kind);
    if (!read) return `holds a kind of key that does not sign the same way twice. Use Ed25519 or RSA. ${MAKE_ONE}`;
    const privateKey = createPrivateKey({ key: read(secret), format: "jwk" }).export({ type: "pkcs8", format: "pem" });
    return { publicKey: `${kind} ${publicKey.toString("base64")}`, privateKey: privateKey.toString() };
  } catch {
    return `holds a damaged key. ${MAKE_ONE}`;
  }
}
