/** @module-tag matrix */
import { startRoom } from "./matrix/room.ts";
import { chatSuite } from "./suite.ts";

chatSuite(startRoom);
