import { isFault } from "@forgehand/shared/fault";
import { z } from "zod";
import type { RuntimeKind } from "../kind.ts";
import { sandboxSetting } from "../sandbox/setting.ts";
import type { LocalVmConfig } from "./machine.ts";

export const local: RuntimeKind<LocalVmConfig> = {
  name: "local",
  title: "this machine",
  settings: () => z.object({ sandbox: sandboxSetting }).transform((own) => own),
  pinsHostKey: false,
  open: async (config, vms) => (await import("./runtime.ts")).openLocal(config, vms),
  doctor: {
    check: "sandbox",
    connect: async (config, vm) => (await import("./doctor.ts")).tryLocal(config, vm),
    explain: async (vm, error, failure) =>
      vm.sandbox && isFault(error, "bad_config")
        ? (await import("../sandbox/apparmor.ts")).withAppArmorRemedy(failure)
        : failure,
  },
};
