import { execFile } from "node:child_process";
import path from "node:path";
import { temporaryFolder } from "./files.ts";

/** The bundle under test. */
export const DIST = path.resolve(process.env.WETDIFF_DIST ?? "dist");

/** Runs the built CLI, with an empty cache unless the arguments name one. */
export function wetdiff(args: string[], options: { cwd?: string; env?: Record<string, string | undefined> } = {}) {
  const env = { ...process.env, XDG_CACHE_HOME: temporaryFolder(), ...options.env };
  return new Promise<{ code: number; stdout: string; stderr: string; readonly json: ReturnType<typeof JSON.parse> }>(
    (resolve) => {
      const all = [path.join(DIST, "cli.js"), ...args];
      execFile(process.execPath, all, { cwd: options.cwd, env, maxBuffer: Infinity }, (error, stdout, stderr) => {
        resolve({
          code: error ? Number(error.code) : 0,
          stdout,
          stderr,
          get json() {
            if (!stdout) throw new Error(`wetdiff printed no JSON: ${stderr}`);
            return JSON.parse(stdout);
          },
        });
      });
    },
  );
}
