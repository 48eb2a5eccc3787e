/** What a forge asks of a pull request before it merges, as far as the bot may see. */
export type MergeRules = {
  approvals: number;
  statuses: string[];
  /** Null where the branch has rules that the bot may not read. */
  needsSignatures: boolean | null;
  /** Further demands, each of which continues "A merge needs". */
  others: string[];
  /** What stops the bot's pull requests, whatever is in them. */
  obstacles: { message: string; remedy: string }[];
};

export const NO_RULES: MergeRules = { approvals: 0, statuses: [], needsSignatures: false, others: [], obstacles: [] };
