import { cut } from "@forgehand/shared/text";
import type { Context } from "@forgehand/queue";
import { raiseProblem, storable, type Tx, type Vm } from "@forgehand/db";

export const vmProblem = (vm: string) => `blocked/${vm}`;

export const NO_REIMAGE = { reimaging: false, reimageId: null, reimageSince: null };

export async function ensureVm(tx: Tx, name: string): Promise<Vm> {
  await tx.vm.createMany({ data: { name }, skipDuplicates: true });
  return tx.vm.findUniqueOrThrow({ where: { name } });
}

/** `by` is who ordered it, and `itemId` the item that found the fault. With `reimaging`, the VM's own commands are to lift the block. */
type Block = { reason: string; by?: string; itemId?: string; outOfReach?: boolean; reimaging?: boolean };

/**
 * False if it was blocked already, in which case the first reason stands. But a block that needs a person takes the
 * place of one that a reimage was to lift.
 */
export async function blockVm({ log }: Context, tx: Tx, name: string, block: Block): Promise<boolean> {
  const where = { name };
  const vm = await ensureVm(tx, name);
  if (block.outOfReach) await tx.vm.update({ where, data: { outOfReach: true } });
  if (vm.blockReason !== null && !vm.reimaging) return false;

  const reason = cut(storable(block.reason), 2_000);
  const { itemId: firstItemId, reimaging = false } = block;
  const data = { ...NO_REIMAGE, reimaging, blockReason: reason, blocks: { increment: 1 }, firstItemId };
  await tx.vm.update({ where, data });
  if (reimaging) {
    log.info({ vm: name, reason }, "The VM is to be rebuilt");
    return true;
  }
  const remedy = `Once it is mended, say \`vm ready ${name}\` in chat or on an issue, or run \`forgehand vm ready ${name}\`.`;
  const by = block.by ? ` by ${block.by}` : "";
  await raiseProblem(tx, log, vmProblem(name), `The VM ${name} is blocked${by}. ${remedy} The cause: ${reason}`);
  return true;
}
