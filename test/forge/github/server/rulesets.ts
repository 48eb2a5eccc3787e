import { requireRole } from "./access.ts";
import { created, paged } from "./http.ts";

export const rulesetRoutes = {
  "POST ~/rulesets"(request) {
    requireRole(request, "admin");
    const rulesets = (request.repo.rulesets ??= []);
    rulesets.push(request.body);
    return created({ id: rulesets.length, name: request.body.name, enforcement: request.body.enforcement });
  },
  "GET ~/rules/branches/{branch}"(request) {
    const names = ["~ALL", `refs/heads/${request.params.branch}`];
    const covers = ({ conditions }) => conditions.ref_name.include.some((name) => names.includes(name));
    return paged(
      request,
      (request.repo.rulesets ?? []).filter(covers).flatMap(({ rules }) => rules),
    );
  },
};
