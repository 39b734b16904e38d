import { execFile } from "node:child_process";
import fs from "node:fs";
import { promisify } from "node:util";
import { groupBy } from "../support/memo.ts";

/** Most programs end before the first look, and so cost nothing. Go fills a few hundred MiB between two. */
const LOOK_EVERY_MS = 500;

/** The machine's processes by group. It is refreshed when stale, so all watchers of all runs can share it. */
let processList: { readonly takenAt: number; readonly groups: Map<string | undefined, string[]> } | undefined;

/**
 * Calls `onExcess`, once, when the process group that `pid` leads holds more than `maxBytes` of memory. Gives the
 * function that ends the watch. An rlimit would not do: Go reserves far more address space than it uses, and Node
 * cannot set one. Windows has no process groups, and is not watched.
 */
export function watchMemory(pid: number, maxBytes: number, onExcess: () => void): () => void {
  if (process.platform === "win32") return () => {};
  const residentKiB = process.platform === "linux" ? residentByProc : residentByPs;
  let isWatching = true;
  const look = async (): Promise<void> => {
    const bytes = 1024 * (await residentKiB(String(pid))).reduce((sum, size) => sum + size, 0);
    if (!isWatching) return;
    if (bytes > maxBytes) onExcess();
    else timer.refresh();
  };
  const timer = setTimeout(() => void look(), LOOK_EVERY_MS).unref();
  return () => {
    isWatching = false;
    clearTimeout(timer);
  };
}

/** Many containers have no `ps`. */
async function residentByProc(group: string): Promise<number[]> {
  if (!processList || performance.now() - processList.takenAt > LOOK_EVERY_MS / 2) {
    const pids = (await fs.promises.readdir("/proc").catch(() => [])).filter((name) => /^\d+$/.test(name));
    // The group is the third field after the program's name, which may itself hold brackets and spaces.
    const groups = groupBy(pids, (pid) => /.*\) \S \d+ (\d+)/s.exec(readProc(pid, "stat"))?.[1]);
    processList = { takenAt: performance.now(), groups };
  }
  const members = processList.groups.get(group) ?? [];
  return members.map((pid) => Number(/^VmRSS:\s*(\d+)/m.exec(readProc(pid, "status"))?.[1] ?? 0));
}

function readProc(pid: string, name: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    // It has ended, or is another user's.
    return "";
  }
}

async function residentByPs(group: string): Promise<number[]> {
  const listing = promisify(execFile)("/bin/ps", ["-A", "-o", "pgid=", "-o", "rss="]);
  const { stdout } = await listing.catch(() => ({ stdout: "" }));
  return [...stdout.matchAll(/(\d+) +(\d+)/g)].flatMap(([, pgid, size]) => (pgid === group ? Number(size) : []));
}
