// Points the project at the GitHub repository that publishes it: `npm run slug -- OWNER/NAME`.
import { execFileSync } from "node:child_process";
import fs from "node:fs";

/** What an earlier release wrote, which must never change. */
const KEPT = "test/released/";

const [slug = ""] = process.argv.slice(2);
if (!/^[\w-]+\/[\w.-]+$/.test(slug)) {
  console.error("Give the repository as OWNER/NAME, as in: npm run slug -- example/wetdiff");
  process.exit(2);
}

const [, current] = /PROJECT_SLUG = "(.+)"/.exec(fs.readFileSync("src/support/project.ts", "utf8"));
// A slug stands after a host, `uses: ` or a quote. Elsewhere the same words may be a path.
const mention = new RegExp(`(?<=\\.com/|uses: |")${current.replaceAll(".", "\\.")}(?=[/@"]|\\.git\\b)`, "g");
const found = execFileSync("git", ["grep", "-lIzF", current, "--", ".", `:!${KEPT}`, ":!dist"], { encoding: "utf8" });
for (const file of found.split("\0").filter(Boolean)) {
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(mention, slug));
}
console.log(`The project is now ${slug}. Run \`npm run bundle\`, and commit the result.`);
