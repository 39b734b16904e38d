import { afterAll } from "vitest";
import { closeServers } from "../action/support/hub.ts";
import { removeTemporaryFolders } from "./files.ts";

afterAll(closeServers);
afterAll(removeTemporaryFolders);
