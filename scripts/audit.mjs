// Fails when a library in dist/ has a known vulnerability. They are all devDependencies, so that installing wetdiff
// installs nothing else. `npm audit --omit=dev` would therefore check none of them.
import fs from "node:fs";
import path from "node:path";
import { advisoriesInBundle } from "./audit/advisories.mjs";
import { ROOT } from "./paths.mjs";
import { run } from "./setup/run.mjs";

const read = (name) => fs.readFileSync(path.join(ROOT, name), "utf8");
// npm exits with 1 for an advisory on any package, bundled or not.
const json = await run("npm", ["audit", "--json", "--include=dev"]).catch(
  (error) => error.stdout || Promise.reject(error),
);
const advisories = advisoriesInBundle(JSON.parse(json), {
  notices: read("dist/THIRD-PARTY-NOTICES.txt"),
  lock: JSON.parse(read("package-lock.json")),
});
console.log(advisories.join("\n") || "No advisory concerns a bundled library.");
if (advisories.length > 0) process.exitCode = 1;
