import path from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** What the scripts install. Git ignores it. */
export const TOOLS = path.join(ROOT, ".tools");
