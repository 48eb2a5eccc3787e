/**
 * All are long, so that CI plays them once, on Synapse. `npm test` plays the main ones on Slack.
 * @module-tag matrix
 * @module-tag long
 */
import { startRoom } from "./matrix/room.ts";
import { chatSuite } from "./suite.ts";

chatSuite(startRoom);
