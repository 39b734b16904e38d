// Fails when dist/ is not what the sources build. GitHub runs the Action from the committed dist/.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { ROOT, TOOLS } from "./paths.mjs";
import { run } from "./setup/run.mjs";

const fresh = path.join(TOOLS, "fresh-dist");
await run(process.execPath, ["scripts/build.mjs", fresh]);
if (spawnSync("git", ["diff", "--no-index", "--quiet", "dist", fresh], { cwd: ROOT }).status !== 0) {
  console.error("dist/ is stale. Run `npm run bundle`, and commit the result.");
  process.exitCode = 1;
}
