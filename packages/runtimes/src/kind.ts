import type { Config, Verdict, VmConfig, VmKindSettings } from "@forgehand/config";
import type { Runtime, TrialMachine, VmSetup } from "./machine/runtime.ts";

/** One kind of runtime. Every command loads the descriptors, so they import their code lazily. */
export type RuntimeKind<Vm extends VmConfig = VmConfig> = VmKindSettings<Vm> & {
  /** The first host key that a VM shows is trusted, and no other until `vm ready`. It is learnt during `setup`. */
  pinsHostKey: boolean;
  /** Only for a kind whose VMs must be set up before their first run. */
  setup?(vm: Vm): VmSetup;
  /** For a kind that keeps its files outside the data folder: the same VM, with folders of its own under that name. */
  apart?(vm: Vm, name: string, isSetUp: boolean): Vm;
  /** `vms` are the configured VMs of this kind. */
  open(config: Config, vms: Vm[]): Promise<Runtime<Vm>>;
  doctor: {
    /** The name of the check in the report. */
    check: string;
    /** Throws if the VM cannot take runs. `hostKey` is the pinned one, if there is one. */
    connect(config: Config, vm: Vm, hostKey: string | null): Promise<TrialMachine>;
    /** Adds what the kind knows of a failure to connect. */
    explain?(vm: Vm, error: unknown, failure: Verdict): Promise<Verdict>;
  };
};
