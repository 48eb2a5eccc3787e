import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { deserialize, serialize } from "node:v8";

const CIPHER = "aes-256-gcm";
const SALT_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const HEADER_BYTES = SALT_BYTES + NONCE_BYTES;

const keyAndNonce = (secret: string, device: string, header: Uint8Array) =>
  [
    Buffer.from(hkdfSync("sha256", secret, header.subarray(0, SALT_BYTES), `forgehand keys v1 ${device}`, 32)),
    header.subarray(SALT_BYTES),
  ] as const;

/** The result is stored data: a salt, a nonce, the ciphertext and its tag. */
export function seal(value: unknown, secret: string, device: string): Uint8Array<ArrayBuffer> {
  const header = randomBytes(HEADER_BYTES);
  const cipher = createCipheriv(CIPHER, ...keyAndNonce(secret, device, header));
  return Buffer.concat([header, cipher.update(serialize(value)), cipher.final(), cipher.getAuthTag()]);
}

/** Null unless it was sealed for this device with one of the secrets, and is unchanged. */
export function unseal(sealed: Uint8Array, secrets: string[], device: string): unknown {
  for (const secret of secrets) {
    try {
      const decipher = createDecipheriv(CIPHER, ...keyAndNonce(secret, device, sealed.subarray(0, HEADER_BYTES)));
      decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
      return deserialize(Buffer.concat([decipher.update(sealed.subarray(HEADER_BYTES, -TAG_BYTES)), decipher.final()]));
    } catch {
      // The next secret may fit.
    }
  }
  return null;
}
