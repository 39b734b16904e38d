import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { ROOT } from "../paths.mjs";

/** Runs a program quietly, and gives its output. A failure's message holds what it printed. */
export async function run(file, args, options = {}) {
  const { stdout } = await promisify(execFile)(file, args, { cwd: ROOT, maxBuffer: Infinity, ...options });
  return stdout;
}

/** The full path of a program on PATH. */
export function which(name) {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter(Boolean);
  const file = process.platform === "win32" ? `${name}.exe` : name;
  return folders.map((folder) => path.join(folder, file)).find((candidate) => fs.existsSync(candidate));
}
