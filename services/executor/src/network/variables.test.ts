import { expect, test } from "vitest";
import { openProxyVariables, proxyVariablesIn } from "./variables.ts";

const vm = proxyVariablesIn({
  HTTPS_PROXY: "me:p@ss@p.test:3128",
  http_proxy: "http://me:x@p.test",
  NO_PROXY: "a.test",
});

test("a run that is not sealed gets the VM's proxy without its login, and keeps its own loopback", () => {
  const direct = "a.test,b.test,127.0.0.1,localhost,::1,0.0.0.0";
  expect(openProxyVariables(vm, { no_proxy: "b.test" })).toEqual({
    HTTPS_PROXY: "http://p.test:3128",
    https_proxy: "http://p.test:3128",
    HTTP_PROXY: "http://p.test",
    http_proxy: "http://p.test",
    NO_PROXY: direct,
    no_proxy: direct,
  });
});

test.each([{ HTTPS_PROXY: "http://own.test" }, { https_proxy: "" }, { NO_PROXY: "*" }])(
  "a project with %o gets none of the VM's",
  (chosen) => expect(openProxyVariables(vm, chosen)).toEqual({}),
);

test("a VM without a proxy adds nothing", () => {
  expect(openProxyVariables(proxyVariablesIn({ NO_PROXY: "a.test" }), {})).toEqual({});
});
