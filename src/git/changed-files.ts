import type { Snapshot } from "../model/snapshot.ts";
import { compareBytes } from "./snapshot.ts";

/** The files added, edited or deleted between two snapshots. Equal directories are not entered. */
export function changedFiles(base: Snapshot, head: Snapshot): string[] {
  const changed: string[] = [];
  const compare = (path: string): void => {
    const [before, after] = [base.entry(path), head.entry(path)];
    if (before?.id === after?.id && before?.kind === after?.kind && before?.executable === after?.executable) return;
    if ([before, after].some((entry) => entry && entry.kind !== "directory")) changed.push(path);
    new Set([...base.children(path), ...head.children(path)].map((child) => child.path)).forEach(compare);
  };
  compare("");
  return changed.sort(compareBytes);
}
