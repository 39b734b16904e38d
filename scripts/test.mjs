// Installs what the tests need, builds the sources, and runs the tests. Arguments go to vitest.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { ROOT, TOOLS } from "./paths.mjs";
import { providePrograms } from "./setup/index.mjs";
import { installPackages } from "./setup/packages.mjs";
import { RENDERERS, TEST_PROGRAMS } from "./setup/programs.mjs";
import { run } from "./setup/run.mjs";

await installPackages();
const bundle = path.join(TOOLS, "dist");
const [problems] = await Promise.all([
  providePrograms([...RENDERERS, ...TEST_PROGRAMS]),
  run(process.execPath, ["scripts/build.mjs", bundle]),
]);
for (const problem of problems) console.error(`${problem}\nThe tests that need it will fail.`);

const { status } = spawnSync(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...process.argv.slice(2)], {
  cwd: ROOT,
  env: { ...process.env, WETDIFF_DIST: bundle },
  stdio: "inherit",
});
process.exitCode = status ?? 1;
