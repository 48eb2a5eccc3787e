import { cutWithNotice } from "@forgehand/shared/text";
import type { Brief } from "@forgehand/shared/domain";
import { isFault } from "@forgehand/shared/fault";
import type { Issue, RemoteFile } from "@forgehand/forges";
import { projectOf } from "@forgehand/db";
import { referencesIn } from "./references.ts";
import type { SyncTarget } from "./target.ts";
import type { People } from "./timeline.ts";

const MAX_BODY_LENGTH = 2_000_000;
const MAX_FILES = 20;
const MAX_FILE_MB = 10;
const MAX_TOTAL_MB = 25;
const MAX_LINKS = 10;
const MAX_LINKED_LENGTH = 20_000;
const MB = 1024 * 1024;

export type StoredFile = { remoteId: string; content: Uint8Array<ArrayBuffer> };

async function gatherFiles({ remote }: SyncTarget, listed: RemoteFile[]) {
  const wanted = [...new Map(listed.map((file) => [file.id, file])).values()];
  const attachments: RemoteFile[] = [];
  const files: StoredFile[] = [];
  const unread: string[] = [];
  let roomBytes = MAX_TOTAL_MB * MB;
  for (const file of wanted.slice(0, MAX_FILES)) {
    const content = await remote.download(file, Math.min(MAX_FILE_MB * MB, roomBytes));
    if (!content) {
      unread.push(
        `${file.name}: it could not be downloaded, or is past the limit of ${MAX_FILE_MB} MB a file and ${MAX_TOTAL_MB} MB in all`,
      );
      continue;
    }
    roomBytes -= content.length;
    attachments.push({ id: file.id, name: file.name });
    files.push({ remoteId: file.id, content: new Uint8Array(content) });
  }
  if (wanted.length > MAX_FILES) unread.push(`the files after the first ${MAX_FILES}`);
  return { attachments, files, unread };
}

type Link = { ref: string; forgeUrl: string; name: string; number: number };

function linksIn({ context, forge, repository }: SyncTarget, issue: Issue): Link[] {
  const ownUrl = forge.config.url;
  const urls = [...context.config.forges.values()].map(({ url }) => url);
  const links = new Map(
    referencesIn(`${issue.title}\n${issue.body}`, ownUrl, urls).map(({ forgeUrl, fullName, number }) => {
      const name = fullName ?? repository.fullName;
      const ref = forgeUrl === ownUrl ? `${name}#${number}` : `${forgeUrl}/${name}/issues/${number}`;
      return [ref.toLowerCase(), { ref, forgeUrl, name, number }];
    }),
  );
  links.delete(`${repository.fullName}#${issue.number}`.toLowerCase());
  return [...links.values()];
}

/** The linked issue, or why it cannot be read. */
async function follow({ context, forges, repository }: SyncTarget, link: Link): Promise<Issue | string> {
  const candidates = await context.db.repository.findMany({ where: { configuredAs: { not: null } } });
  const home = candidates.find(
    (each) =>
      each.fullName.toLowerCase() === link.name.toLowerCase() &&
      projectOf(context.config, each) &&
      forges(each.forge).config.url === link.forgeUrl,
  );
  if (!home) return "its repository is not one of Forgehand's projects";
  try {
    return (await forges(home.forge).repository(home).findIssue(link.number)) ?? "there is no such issue";
  } catch (error) {
    if (isFault(error, "forge_not_found", "forge_refused")) return "the forge does not let the bot read it";
    // Trouble at one forge must not hold up the work on another.
    if (home.forge !== repository.forge && isFault(error)) return "its forge did not answer";
    throw error;
  }
}

async function gatherLinks(target: SyncTarget, issue: Issue) {
  const links = linksIn(target, issue);
  const linked: Brief["linked"] = [];
  const unread = links.length > MAX_LINKS ? [`the links after the first ${MAX_LINKS}`] : [];
  for (const link of links.slice(0, MAX_LINKS)) {
    const found = await follow(target, link);
    if (typeof found === "string") unread.push(`${link.ref}: ${found}`);
    else linked.push({ ref: link.ref, title: found.title, body: cutWithNotice(found.body, MAX_LINKED_LENGTH) });
  }
  return { linked, unread };
}

/** The issue as an agent gets it, with its attachments and the issues that it links to, all within bounds. */
export async function gatherBrief(target: SyncTarget, issue: Issue): Promise<{ brief: Brief; files: StoredFile[] }> {
  const body = cutWithNotice(issue.body, MAX_BODY_LENGTH);
  const { attachments, files, unread: unreadFiles } = await gatherFiles(target, issue.files);
  const { linked, unread: unreadLinks } = await gatherLinks(target, { ...issue, body });
  const unreadText = body === issue.body ? [] : [`the issue's text past its first ${MAX_BODY_LENGTH} characters`];
  const unread = [...unreadText, ...unreadFiles, ...unreadLinks];
  return { brief: { number: issue.number, title: issue.title, body, attachments, linked, unread }, files };
}

const isByWriter = async ({ remote }: SyncTarget, { author }: Issue, people: People) =>
  people.operatorOf(author) !== null || (await remote.findWriters([author])).length > 0;

/** For a question on an issue that no operator has assigned. Nothing is downloaded, and an outsider's description is left out. */
export async function gatherUnassignedBrief(
  target: SyncTarget,
  issue: Issue,
  people: People,
): ReturnType<typeof gatherBrief> {
  const { number, title } = issue;
  const isShown = issue.body === "" || (await isByWriter(target, issue, people));
  const body = isShown ? cutWithNotice(issue.body, MAX_BODY_LENGTH) : "";
  const unread = isShown
    ? []
    : ["the issue's description: its author has no write access, and no operator has assigned it"];
  if (issue.files.length > 0 || linksIn(target, { ...issue, body }).length > 0)
    unread.push("the issue's files and links: no operator has assigned it");
  return { brief: { number, title, body, attachments: [], linked: [], unread }, files: [] };
}

/** An outsider's words are passed on as untrusted, and make Forgehand download no file and read no other issue. */
export async function gatherPullBrief(target: SyncTarget, pull: Issue, people: People): ReturnType<typeof gatherBrief> {
  const { number, title } = pull;
  if (await isByWriter(target, pull, people)) return gatherBrief(target, pull);
  const body = cutWithNotice(pull.body, MAX_BODY_LENGTH);
  const hasMore = pull.files.length > 0 || linksIn(target, pull).length > 0;
  const unread = hasMore ? ["the pull request's files and links: its author has no write access"] : [];
  return { brief: { number, title, body, attachments: [], linked: [], unread, isUntrusted: true }, files: [] };
}
