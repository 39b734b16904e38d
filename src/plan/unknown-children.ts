import { allowLineFor } from "../checks/allowances.ts";
import type { Finding } from "../model/finding.ts";
import type { Change } from "../model/fleet.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { parentOf } from "../render/paths.ts";
import { isDeployable, unreadAmong } from "./unread-files.ts";

const PACKAGE_FILE = /^(?:Chart\.yaml|kustomization\.ya?ml|Kustomization)$/;
const NEVER_DEPLOYED = /(?:^|\/)\.|\.md$|(?:^|\/)(?:CODE)?OWNERS$/;

/**
 * A parent with no result hides its Applications, so a changed file that no known one reads may well be theirs. The
 * change is then taken to affect that parent.
 */
export async function withUnknownChildren(
  findings: readonly Finding[],
  change: Change,
  preview: Change | undefined,
): Promise<readonly Finding[]> {
  if (!findings.some(({ hidesChildren }) => hidesChildren)) return findings;
  const unread = unreadAmong(change.changedFiles, change, preview);
  const deployable = await Promise.all(
    unread.map(async (path) => {
      const { snapshot } = change.head.snapshot.entry(path) ? change.head : change.base;
      return (await isDeployable(path, snapshot)) || isInPackage(path, snapshot);
    }),
  );
  const [file, ...others] = unread.filter((_, index) => deployable[index]);
  if (file === undefined) return findings;
  const files = others.length > 0 ? `${file} or ${others.length} more of the changed files` : file;
  return findings.flatMap((finding) => {
    if (!finding.hidesChildren || finding.new) return finding;
    const affected: Finding = {
      ...finding,
      rule: "not-evaluated",
      severity: finding.hidesChildren,
      message: `No known Application reads ${files}, but those under this parent are unknown, and may. ${finding.message}`,
      new: true,
    };
    const allowLine = finding.allowLine && allowLineFor(affected, { qualified: true });
    return [...(finding.rule === "not-evaluated" ? [] : [finding]), { ...affected, allowLine }];
  });
}

/** A chart or a kustomization can read a file of any kind. */
function isInPackage(path: string, snapshot: Snapshot): boolean {
  if (NEVER_DEPLOYED.test(path)) return false;
  for (let folder = parentOf(path); folder !== ""; folder = parentOf(folder))
    if (snapshot.children(folder).some(({ name }) => PACKAGE_FILE.test(name))) return true;
  return false;
}
