import { afterAll } from "vitest";
import { closeServers } from "../action/support/hub.ts";
import { runCleanUps } from "./file-end.ts";
import { removeTemporaryFolders } from "./files.ts";

afterAll(closeServers);
afterAll(removeTemporaryFolders);
afterAll(runCleanUps);
