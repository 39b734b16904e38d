import { afterAll } from "vitest";
import { removeTemporaryFolders } from "./files.ts";

afterAll(removeTemporaryFolders);
