import { afterAll, afterEach, beforeAll, beforeEach, describe } from "vitest";
import { commentCases } from "./cases/comments.ts";
import { failureCases } from "./cases/failures.ts";
import { feedCases } from "./cases/feed.ts";
import { issueCases } from "./cases/issues.ts";
import { pullCases } from "./cases/pulls.ts";
import { repositoryCases } from "./cases/repository.ts";
import { reviewCases } from "./cases/reviews.ts";
import { statusCases } from "./cases/statuses.ts";
import { webhookCases } from "./cases/webhooks.ts";
import { openScene } from "./scene.ts";
import { tapWire } from "./wire.ts";

const SUBJECTS = {
  issues: issueCases,
  "the feed": feedCases,
  comments: commentCases,
  "pull requests": pullCases,
  reviews: reviewCases,
  statuses: statusCases,
  failures: failureCases,
  webhooks: webhookCases,
  "the repository": repositoryCases,
};

/**
 * What every forge adapter promises. `openTarget` gives:
 *
 * - `kind`, `url`, `token` or `app`, and perhaps `caFile`: the forge and the bot, as in the configuration
 * - `fullName`: a repository with a commit, which the bot can write to
 * - `personToken`: the token of somebody else, who administers it
 * - `webhook`: `{ port, url }` if the forge can reach this machine's loopback port at that URL, or `{}` if at any port
 * - `outlasts`: whether the repository is kept, and so worth tidying
 * - `check` and `close`, if it has something to do after each test and at the end
 */
export function describeContract(name, openTarget, { subjects = Object.keys(SUBJECTS), ...options } = {}) {
  describe(name, options, () => {
    let target, wire, scene;
    beforeAll(async () => {
      target = await openTarget();
      wire = await tapWire();
      scene = await openScene(target);
    });
    beforeEach((context) => void Object.assign(context, scene, { wire }));
    afterEach(() => target.check?.());
    afterAll(async () => {
      wire?.close();
      try {
        if (target?.outlasts) await scene?.tidy();
      } finally {
        await scene?.checkout.close();
        await target?.close?.();
      }
    });

    for (const subject of subjects) describe(subject, SUBJECTS[subject]);
  });
}
