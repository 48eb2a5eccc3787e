// Everything that Forgehand does to the world outside. The matrix fails unless each is killed before and after.

const COMMENT = "POST /issues/N/comments";
const EDIT = "PATCH /issues/comments/N";
const PUSH = "POST /git-receive-pack";
const ASK_FOR_REVIEW = "POST /pulls/N/requested_reviewers";
const DELETE = "DELETE /issues/comments/N";
const DELETE_NOTE = "DELETE /pulls/comments/N";

/**
 * For each type of effect, where it is carried out and the requests that it makes there. A product's name stands for
 * requests that only that product gets. The commit that marks an effect done needs no entry.
 */
export const EFFECTS = {
  "status.show": { forge: [COMMENT, EDIT], chat: ["post", "edit"] },
  "comment.post": { forge: [COMMENT], chat: ["post"] },
  "ask.post": { forge: [COMMENT], chat: ["post"] },
  "message.acknowledge": { forge: ["POST /issues/comments/N/reactions"], chat: ["react"] },
  "room.post": { chat: ["post"] },
  "issue.create": { forge: ["POST /issues"] },
  "issue.close": { forge: ["PATCH /issues/N"] },
  "pull.publish": { forge: [PUSH, "POST /pulls"] },
  "pull.seek": { forge: [] },
  "pull.ready": { forge: [ASK_FOR_REVIEW], Gitea: ["PATCH /pulls/N"], GitHub: ["POST /api/graphql"] },
  "pull.close": { forge: [COMMENT, "PATCH /pulls/N"] },
  "work.push": { forge: [PUSH] },
  "work.update": { forge: [] },
  "work.park": { forge: [PUSH] },
  "evidence.show": { forge: [COMMENT, EDIT] },
  "review.post": { forge: ["POST /pulls/N/reviews"] },
  "review.request": { forge: [ASK_FOR_REVIEW, `${ASK_FOR_REVIEW} for a team`] },
  "thread.reply": { forge: [], GitHub: ["POST /pulls/N/comments/N/replies"] },
  "run.start": { vm: [] },
  "run.send": { vm: [] },
  "run.stop": { vm: [] },
};

/**
 * Writes that are no effect, and commits in the middle of one. No proxy sees the writes to a VM or a model, so the
 * commits on either side stand for them.
 */
const OTHERS = {
  "ask.post": { forge: ["commit digest"] },
  "issue.create": { forge: ["commit digest"] },
  "thread.begin": { chat: ["commit recorded"] },
  "lfs.upload": {
    Gitea: ["PUT /info/lfs/objects/OID/N", "POST /info/lfs/verify"],
    GitHub: ["PUT /lfs/OID", "POST /info/lfs/objects/verify"],
  },
  "run.launch": { vm: ["commit prepared", "commit started"] },
  "run.message": { vm: ["commit delivered"] },
  "run.end": { vm: ["commit ended", "commit stopped"] },
  "vm.reimage": { vm: ["commit prepared", "commit done"] },
  "model.charge": { gateway: ["commit opened", "commit counted", "commit closed"] },
};

/**
 * What the second look after an effect undoes. Other comments are removed by the same code as an ask, but for the
 * evidence, which shares the status's. All posts in chat are removed alike.
 */
const RECHECKS = {
  "status.show recheck": { forge: [DELETE, EDIT] },
  "ask.post recheck": { forge: [DELETE], chat: ["remove"] },
  "issue.create recheck": { forge: ["PATCH /issues/N"] },
  "pull.publish recheck": { forge: ["PATCH /pulls/N"] },
  "review.post recheck": { Gitea: ["DELETE /pulls/N/reviews/N"], GitHub: [DELETE_NOTE, "PUT /pulls/N/reviews/N"] },
  "thread.reply recheck": { GitHub: [DELETE_NOTE] },
};

/** For these projects' work, these writes take a path of their own, so kills in other projects do not count for them. */
const OWN_PATHS = {
  "persons-pull": ["review.post: POST /pulls/N/reviews", `work.push: ${PUSH}`, `comment.post: ${COMMENT}`],
  "forks-pull": [`pull.publish: ${PUSH}`, "pull.publish: POST /pulls", `comment.post: ${COMMENT}`],
  question: ["issue.create: POST /issues", `comment.post: ${COMMENT}`, "issue.close: PATCH /issues/N"],
  schedule: ["issue.create: POST /issues", `ask.post: ${COMMENT}`],
};

const PRODUCTS = { forge: ["Gitea", "GitHub"], chat: ["Matrix", "Slack"] };
const DESTINATIONS = ["forge", "chat", "vm"];

export function pointName({ place, type, what, project }) {
  const write = `${type}: ${what}`;
  return `${place} ${write}${OWN_PATHS[project]?.includes(write) ? ` in ${project}` : ""}`;
}

/** A request is a point of its own on each product. A commit is the same on all. */
function pointsOf([type, places]) {
  const where = (place, what) => (what.startsWith("commit") ? [place] : (PRODUCTS[place] ?? [place]));
  return Object.entries(places).flatMap(([place, writes]) =>
    writes.flatMap((what) => where(place, what).map((each) => pointName({ place: each, type, what }))),
  );
}

export const LISTED_POINTS = [
  ...[EFFECTS, OTHERS, RECHECKS].flatMap((table) => Object.entries(table)).flatMap(pointsOf),
  ...Object.entries(EFFECTS).flatMap(([type, places]) =>
    DESTINATIONS.filter((place) => place in places).map((place) => pointName({ place, type, what: "commit done" })),
  ),
  ...Object.entries(OWN_PATHS).flatMap(([project, writes]) => writes.map((write) => `Gitea ${write} in ${project}`)),
];
