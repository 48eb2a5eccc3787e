import { chatSuite } from "../../suite.ts";
import { startEncryptedRoom } from "./room.ts";

chatSuite(startEncryptedRoom);
