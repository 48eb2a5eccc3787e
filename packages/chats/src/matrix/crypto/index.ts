export { decrypt } from "./decrypt.ts";
export { encrypt } from "./encrypt.ts";
export { receive } from "./receive.ts";
