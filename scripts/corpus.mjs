// Reproduces the parity and discovery figures on clones of public repositories. See test/corpus/README.md.
// Usage: npm run corpus -- FOLDER [NAME...]
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { measure, readSource } from "./corpus/measure.mjs";
import { ROOT } from "./paths.mjs";
import { providePrograms } from "./setup/index.mjs";
import { RENDERERS } from "./setup/programs.mjs";

const RECORDS = path.join(ROOT, "test/corpus");
const known = fs.readdirSync(RECORDS).filter((name) => !name.endsWith(".md"));
const [folder, ...chosen] = process.argv.slice(2);
if (!folder || chosen.some((name) => !known.includes(name)))
  stop([`Usage: npm run corpus -- FOLDER [NAME...]`, `FOLDER holds clones named ${known.join(", ")}.`]);

const names = chosen.length > 0 ? chosen : known;
// npm runs scripts in the project's root, and says in INIT_CWD where it was called.
const cloneOf = (name) => path.resolve(process.env.INIT_CWD ?? ".", folder, name);
const commands = names
  .filter((name) => !fs.existsSync(cloneOf(name)))
  .map((name) => `git clone ${readSource(path.join(RECORDS, name)).url} ${cloneOf(name)}`);
if (commands.length > 0) stop(["Some clones are missing. Run:", ...commands]);
const missingRenderers = await providePrograms(RENDERERS);
if (missingRenderers.length > 0) stop(missingRenderers);

const cli = path.resolve(ROOT, process.env.WETDIFF_DIST ?? "dist", "cli.js");
const cacheDir = fs.mkdtempSync(path.join(os.tmpdir(), "wetdiff-corpus-"));
process.on("exit", () => fs.rmSync(cacheDir, { recursive: true, force: true }));

const all = { total: 0, equal: 0, discovered: 0 };
for (const name of names) {
  const result = await measure(path.join(RECORDS, name), { clone: cloneOf(name), cli, cacheDir }).catch((error) =>
    stop([`${name}: ${error.stderr || error.message}`]),
  );
  for (const problem of result.problems) console.error(`${name}: ${problem}`);
  if (result.problems.length > 0) process.exitCode = 1;
  for (const count of Object.keys(all)) all[count] += result[count];
  print(name, result);
}
print("In all", all);

function print(name, { total, equal, discovered }) {
  console.log(`${name}: ${total} Applications, ${equal} equal to Argo CD's, ${discovered} discovered`);
}

function stop(lines) {
  console.error(lines.join("\n"));
  process.exit(2);
}
