import type { OutcomeFigures } from "@forgehand/shared/api";
import { dollars } from "../text/words.ts";

export function spent({ usd, unpriced }: Pick<OutcomeFigures, "usd" | "unpriced">): string {
  if (!unpriced) return dollars(usd);
  return usd > 0 ? `≥ ${dollars(usd)}` : "Unknown";
}

export const perMerged = (row: OutcomeFigures) =>
  row.merged > 0 ? spent({ ...row, usd: row.usdPerMerged ?? 0 }) : "–";
