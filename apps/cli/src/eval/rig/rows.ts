// The rows that intake and the vm service would have written. Only for a throwaway database: an eval's, or doctor's.
import type { ProjectConfig } from "@forgehand/config";
import type { Context } from "@forgehand/queue";

type Db = Context["db"];
type Found = { forgeUrl: string; remoteId: string; fullName: string };

export async function insertVm(db: Db, name: string, hostKey: string | null): Promise<void> {
  await db.vm.create({ data: { name, hostKey } });
}

export function insertRepository(db: Db, { forge, name, repo }: ProjectConfig, found: Found) {
  return db.repository.create({ data: { ...found, forge, project: name, configuredAs: repo } });
}

export async function insertItem(db: Db, repositoryId: number, issue: number): Promise<string> {
  return (await db.item.create({ data: { repositoryId, issue } })).id;
}
