// Installs what the tests need, builds the sources, and runs the tests. Arguments go to vitest.
// With --services first, it runs the slow tests of test/services instead.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { ROOT, TOOLS } from "./paths.mjs";
import { providePrograms } from "./setup/index.mjs";
import { installPackages } from "./setup/packages.mjs";
import { RENDERERS, SERVICES, TEST_PROGRAMS } from "./setup/programs.mjs";
import { run } from "./setup/run.mjs";

const isServices = process.argv[2] === "--services";
const args = isServices ? ["--project=services", ...process.argv.slice(3)] : process.argv.slice(2);

await installPackages();
const bundle = path.join(TOOLS, "dist");
const [problems] = await Promise.all([
  providePrograms([...RENDERERS, ...TEST_PROGRAMS, ...(isServices ? SERVICES : [])]),
  run(process.execPath, ["scripts/build.mjs", bundle]),
]);
for (const problem of problems) console.error(`${problem}\nThe tests that need it will fail.`);

const { status } = spawnSync(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...args], {
  cwd: ROOT,
  env: { ...process.env, WETDIFF_DIST: bundle, WETDIFF_SERVICES: isServices ? "1" : "" },
  stdio: "inherit",
});
process.exitCode = status ?? 1;
