import { expect, test } from "vitest";
import { refusalsBehind } from "./hosts.ts";

test.each([
  ["npm error code SELF_SIGNED_CERT_IN_CHAIN", "`caFile`"],
  ["npm error code UNABLE_TO_VERIFY_LEAF_SIGNATURE", "`caFile`"],
  ["curl: (60) SSL certificate problem: unable to get local issuer certificate", "`caFile`"],
  ["tls: failed to verify certificate: x509: certificate signed by unknown authority", "`caFile`"],
  ["[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed", "`caFile`"],
  ["npm error 502 Bad Gateway - GET https://npm.test/a.tgz", "`HTTPS_PROXY` and `NO_PROXY`"],
  ["curl: (56) CONNECT tunnel failed, response 502", "`HTTPS_PROXY` and `NO_PROXY`"],
  ["Tunnel connection failed: 407 Proxy Authentication Required", "`env`"],
])("a failure that printed %s is told of %s", (output, setting) => {
  expect(refusalsBehind(output)).toContain(setting);
});

test("a certificate is named even beside a refused host, and other failures get no advice", () => {
  expect(refusalsBehind("SELF_SIGNED_CERT_IN_CHAIN", ["a.test"])).toMatch(/`a.test`.*`caFile`/s);
  expect(refusalsBehind("expected 502 to be 200")).toBe("");
});
