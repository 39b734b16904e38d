import fs from "node:fs";
import path from "node:path";
import type { Environment } from "../model/host.ts";

/** Every program of this name on PATH, in order. A relative entry would lead into the pull request's files. */
export function* programsOnPath(name: string, env: Environment): Generator<string, undefined> {
  const fileName = process.platform === "win32" && !/\.(?:exe|com)$/i.test(name) ? `${name}.exe` : name;
  for (const folder of new Set(searchPathOf(env).split(path.delimiter))) {
    const file = path.join(folder, fileName);
    if (path.isAbsolute(folder) && isExecutable(file)) yield file;
  }
}

/** A path as it is, and a bare name from PATH. Windows itself would look in the working folder first. */
export function findProgram(name: string, env: Environment): string | undefined {
  return path.basename(name) === name ? programsOnPath(name, env).next().value : name;
}

export function searchPathOf(env: Environment): string {
  return env.PATH ?? env.Path ?? "";
}

export function isExecutable(file: string): boolean {
  try {
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    fs.accessSync(file, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
