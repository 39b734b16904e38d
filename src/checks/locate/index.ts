import type { Location } from "../../model/errors.ts";
import type { Change, Definition, Fleet, Pair } from "../../model/fleet.ts";
import type { Subject } from "../rule.ts";

export async function locate(
  subject: Subject,
  _context: { fleet: Fleet; change: Change | undefined },
): Promise<Location> {
  if ("location" in subject) return subject.location;
  if ("definition" in subject) return locateDefinition(subject.definition);
  if ("removed" in subject) return locateDefinition(subject.removed.definition);
  if ("failed" in subject) {
    if (subject.failed.type === "root") return { file: subject.failed.path, line: 1 };
    return locateDefinition(subject.failed.definition);
  }
  const { file, line } = subject.resource;
  return file ? { file, line: line ?? 1 } : locateDefinition(subject.app.definition);
}

export async function causesOf(pair: Pair, change: Change): Promise<string[]> {
  const inputs = [pair.base, pair.head].flatMap((app) => app?.preparation.inputs ?? []);
  return change.changedFiles.filter((file) => inputs.some((input) => file === input || file.startsWith(`${input}/`)));
}

function locateDefinition({ rendered, parent }: Definition): Location {
  if (rendered?.file) return { file: rendered.file, line: rendered.line ?? 1 };
  return parent.type === "root" ? { file: parent.path, line: 1 } : locateDefinition(parent.definition);
}
