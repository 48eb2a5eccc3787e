// The product's code that an episode runs. A mutant takes the place of some of it.
import { lostRevOf } from "@forgehand/forges";
import { needsEarlier } from "@forgehand/shared/domain";
import { addBridge, planAccess } from "../../services/executor/src/prepare/access.ts";
import { address } from "../../services/gate/src/addressing.ts";
import { decide } from "../../services/gate/src/rules/decide.ts";
import { asSeen, newestRev } from "../../services/intake/src/chat/binding.ts";
import { dueTick } from "../../services/intake/src/due-tick.ts";
import { eventsOf } from "../../services/intake/src/timeline.ts";
import { choose, displace, holdOn } from "../../services/vm/src/choose.ts";

export const CODE = {
  decide,
  address,
  eventsOf,
  newestRev,
  asSeen,
  dueTick,
  needsEarlier,
  lostRevOf,
  holdOn,
  choose,
  displace,
  planAccess,
  addBridge,
};
