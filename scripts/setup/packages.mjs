import fs from "node:fs";
import path from "node:path";
import { ROOT } from "../paths.mjs";
import { run } from "./run.mjs";

/** Runs `npm ci`, unless node_modules already holds what the lock file names. */
export async function installPackages() {
  const wanted = Object.entries(readJson("package-lock.json").packages).filter(
    ([folder, { optional }]) => folder && !optional,
  );
  if (wanted.every(([folder, { version }]) => readJson(`${folder}/package.json`)?.version === version)) return;
  console.error("Installing the npm packages");
  await run("npm", ["ci", "--include=dev"], { shell: process.platform === "win32" });
}

function readJson(name) {
  const file = path.join(ROOT, name);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : undefined;
}
