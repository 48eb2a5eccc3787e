import { Fault } from "@forgehand/shared/fault";
import { createMessageCleaner, createSecretFinder } from "@forgehand/shared/text";
import { type Committer, lineFor, NOBODY } from "./committer.ts";
import { formatOf } from "./format.ts";
import { readObjects } from "./objects.ts";
import { git } from "./run-git.ts";
import { type SigningKey, signatureOf } from "./signature.ts";

const MAX_COMMITS = 500;
const MAX_COMMITS_MIB = 4;

/** The commits that lead to `head`, without any that lead to one of `not`. */
export type Range = { head: string; not: string[] };

/** `author` and `committer` are git's own lines: a name, an address and a time. */
export type CommitFields = { tree: string; parents: string[]; author: string; committer: string; message: string };
export type Commit = CommitFields & { id: string; raw: Buffer };

export const revisionsOf = ({ head, not }: Range) => [head, ...not.map((commit) => `^${commit}`)];

/** Parents before their children. Throws `too_large`. */
export async function listCommits(cache: string, range: Range): Promise<Commit[]> {
  const commits = await newestCommits(cache, range, MAX_COMMITS + 1);
  if (commits.length > MAX_COMMITS) throw new Fault("too_large", `more than ${MAX_COMMITS} commits`);
  return commits;
}

/** The last `count` of a range, parents first. */
export async function newestCommits(cache: string, range: Range, count: number): Promise<Commit[]> {
  const order = ["--topo-order", "--reverse", `--max-count=${count}`];
  const listed = await git(cache, ["rev-list", ...order, "--end-of-options", ...revisionsOf(range)]);
  const commits: Commit[] = [];
  for await (const [id, raw] of readObjects(cache, listed.split("\n").filter(Boolean), MAX_COMMITS_MIB))
    commits.push(parse(id, raw));
  return commits;
}

function split(raw: Buffer): { headers: string[]; message: string } {
  const text = raw.toString();
  const end = text.includes("\n\n") ? text.indexOf("\n\n") : text.length;
  return { headers: text.slice(0, end).split("\n"), message: text.slice(end + 2) };
}

function parse(id: string, raw: Buffer): Commit {
  const { headers, message } = split(raw);
  const first = (name: string) => headers.find((line) => line.startsWith(`${name} `))?.slice(name.length + 1) ?? "";
  // Git takes only the lines straight after the tree for parents.
  const end = headers.findIndex((line, index) => index > 0 && !line.startsWith("parent "));
  const parents = headers.slice(1, end).map((line) => line.slice("parent ".length));
  return { id, raw, tree: first("tree"), parents, author: first("author"), committer: first("committer"), message };
}

/** The same fields and key always give the same commit. */
export function writeCommit(cache: string, fields: CommitFields, key: SigningKey | null = null) {
  const { tree, parents, author, committer, message } = fields;
  const headers = [
    `tree ${tree}`,
    ...parents.map((id) => `parent ${id}`),
    `author ${author}`,
    `committer ${committer}`,
  ];
  const text = () => `${headers.join("\n")}\n\n${message}`;
  if (key)
    headers.push(`${formatOf(tree) === "sha256" ? "gpgsig-sha256" : "gpgsig"} ${signatureOf(text(), key).join("\n ")}`);
  return git(cache, ["hash-object", "-t", "commit", "-w", "--stdin"], { input: Buffer.from(text()) });
}

/** A merge of the bot's. It has the time of its newest parent, so that a retry makes the same commit. */
export async function writeMerge(cache: string, fields: Omit<CommitFields, "author" | "committer">, bot: Committer) {
  const times = await git(cache, ["log", "--no-walk", "--format=%ct", "--end-of-options", ...fields.parents]);
  const person = lineFor(bot, `${Math.max(...times.split("\n").map(Number))} +0000`);
  return writeCommit(cache, { ...fields, author: person, committer: person }, bot.key);
}

/** One idea of a clean commit, for the side that rewrites and the side that verifies. */
export function createCommitCleaner(secrets: string[]) {
  const cleanMessage = createMessageCleaner(secrets);
  const findSecrets = createSecretFinder(secrets);
  const cleanPerson = (line: string) => (findSecrets(Buffer.from(line)).length > 0 ? lineFor(NOBODY, line) : line);
  return {
    cleanMessage,
    isClean: ({ raw, message }: Commit) =>
      cleanMessage(message) === message &&
      findSecrets(raw).length === 0 &&
      // In another encoding, the forge would read other words than were checked here.
      !split(raw).headers.some((line) => line.startsWith("encoding ")),
    clean: ({ tree, parents, author, committer, message }: CommitFields): CommitFields => ({
      tree,
      parents,
      author: cleanPerson(author),
      committer: cleanPerson(committer),
      message: cleanMessage(message),
    }),
  };
}
