import { kindOf, type Kinds, type UserIdForm } from "./kind.ts";
import { type Mistake, mistakeAt, nearest, type Path, shown } from "./mistakes.ts";
import type { ProjectSettings } from "./project.ts";
import { toRepo } from "./repo.ts";
import type { Settings } from "./schema.ts";

const SECTION_OF = { forge: "forges", vm: "vms", agent: "agents", reviewer: "agents", chat: "chats" } as const;

type Section = (typeof SECTION_OF)[keyof typeof SECTION_OF] | "operators";

const LOGIN: UserIdForm = { pattern: /^[\w.-]+$/, wanted: "must be one login, not a full name, e-mail or URL." };

/** Mistakes between entries that are each fine alone. */
export function referenceMistakes(settings: Settings, kinds: Kinds): Mistake[] {
  return [
    ...chatMistakes(settings),
    ...operatorMistakes(settings, kinds),
    ...sharedKeyMistakes(settings, ["defaults"], settings.defaults),
    ...[...settings.projects].flatMap(([name, project]) => [
      ...sharedKeyMistakes(settings, ["projects", name], project),
      ...projectMistakes(settings, name, project),
    ]),
    ...repoMistakes(settings),
  ];
}

function* chatMistakes(settings: Settings): Iterable<Mistake> {
  const holders = new Map<string, string>();
  for (const [name, { room }] of settings.chats) {
    const path = ["chats", name];
    if (settings.forges.has(name)) yield mistakeAt(path, "is also the name of a forge. Rename one of them.");
    if (holders.has(room)) yield mistakeAt(path, `is the same room as chat ${holders.get(room)}. Keep one.`);
    holders.set(room, name);
  }
}

function* operatorMistakes(settings: Settings, kinds: Kinds): Iterable<Mistake> {
  const holders = new Map<string, string>();
  for (const [name, accounts] of settings.operators) {
    for (const [place, login] of accounts) {
      const path = ["operators", name, place];
      const account = `${place} ${login.toLowerCase()}`;
      const chat = settings.chats.get(place);
      const form = settings.forges.has(place) ? LOGIN : chat && kindOf(kinds.chats, chat).userId;
      const holder = holders.get(account);
      if (!form) yield noSuchEntry(settings, path, ["forges", "chats"], place);
      else if (!form.pattern.test(login)) yield mistakeAt(path, form.wanted);
      else if (holder) yield mistakeAt(path, `is also the login of operator ${holder}. Give it to only one of them.`);
      else holders.set(account, name);
    }
  }
}

function* sharedKeyMistakes(settings: Settings, path: Path, project: ProjectSettings): Iterable<Mistake> {
  for (const key of ["forge", "vm", "agent", "reviewer", "chat"] as const) {
    const name = project[key];
    if (name && !settings[SECTION_OF[key]].has(name))
      yield noSuchEntry(settings, [...path, key], [SECTION_OF[key]], name);
  }
  for (const [role, name] of Object.entries(project.roles)) {
    if (name && !settings.agents.has(name)) yield noSuchEntry(settings, [...path, "roles", role], ["agents"], name);
  }
  for (const [name, schedule] of Object.entries(project.schedules)) {
    if (schedule?.owner && !settings.operators.has(schedule.owner)) {
      yield noSuchEntry(settings, [...path, "schedules", name, "owner"], ["operators"], schedule.owner);
    }
  }
  if (project.instructions && project.instructionsFile) {
    yield mistakeAt([...path, "instructionsFile"], "is set as well as instructions. Keep one of them.");
  }
}

function* projectMistakes(settings: Settings, name: string, project: ProjectSettings): Iterable<Mistake> {
  for (const key of ["forge", "vm", "agent"] as const) {
    if (project[key] || settings.defaults[key]) continue;
    const [example = "NAME"] = settings[SECTION_OF[key]].keys();
    yield mistakeAt(["projects", name], `has no ${key}. Add "${key}: ${example}" here or under defaults.`);
  }
  const forge = project.forge || settings.defaults.forge;
  if (settings.forges.has(forge) && ![...settings.operators.values()].some((each) => each.has(forge))) {
    const remedy = `Add one under operators, such as "lead: { ${forge}: your-login }".`;
    yield mistakeAt(["projects", name], `has no operator with an account on forge ${forge}. ${remedy}`);
  }
}

function* repoMistakes(settings: Settings): Iterable<Mistake> {
  const holders = new Map<string, string>();
  for (const [name, project] of settings.projects) {
    const forge = settings.forges.get(project.forge || settings.defaults.forge);
    if (!forge) continue;
    const path = ["projects", name, "repo"];
    const repo = toRepo(project.repo, forge.url);
    const address = `${forge.url}/${repo}`.toLowerCase();
    const holder = holders.get(address);
    if (!repo) yield mistakeAt(path, "must be owner/name, or the repository's clone URL or page on its forge.");
    else if (holder) yield mistakeAt(path, `is also the repository of project ${holder}. Keep one project for it.`);
    else holders.set(address, name);
  }
}

function noSuchEntry(settings: Settings, path: Path, sections: Section[], name: string): Mistake {
  const known = sections.flatMap((section) => [...settings[section].keys()]);
  const remedy = known.length > 0 ? `Add it there, or use "${nearest(name, known)}".` : "Add it there.";
  const label = shown(name) === name ? `"${name}"` : "something";
  return mistakeAt(path, `names ${label}, which is not under ${sections.join(" or ")}. ${remedy}`);
}
