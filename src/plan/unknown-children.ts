import { allowLineFor } from "../checks/allowances.ts";
import type { Finding } from "../model/finding.ts";
import type { Change } from "../model/fleet.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { isWithin, parentOf } from "../render/paths.ts";
import { PACKAGE_FILE } from "./inputs.ts";
import type { Part } from "./summaries.ts";
import { isDeployable, unreadAmong } from "./unread-files.ts";

/** What lies beside manifests for people and their tools: documents, build files and helm-unittest's suites. */
const NEVER_DEPLOYED =
  /\.md(?:\.gotmpl)?$|\/(?:(?:CODE)?OWNERS|README|LICEN[CS]E|NOTICE|Makefile|Dockerfile|tests\/.*_test\.yaml(?:\.snap)?)$/;
/** Of the dot files, a kustomization may read `.env`, and Argo CD reads its overrides. */
const TOOL_SETTINGS = /\/\.(?!env\b|argocd-source)/;

/** All that is known to read this repository. */
export interface Readers {
  readonly change: Change;
  readonly preview: Change | undefined;
  readonly summaries: readonly Part[];
}

/**
 * A parent with no result hides its Applications, so a changed file that no known one reads may well be theirs. The
 * change is then taken to affect that parent.
 */
export async function withUnknownChildren(findings: readonly Finding[], readers: Readers): Promise<readonly Finding[]> {
  if (!findings.some(({ hidesChildren }) => hidesChildren)) return findings;
  const unclaimed = await unclaimedFiles(readers);
  if (unclaimed.length === 0) return findings;
  return findings.flatMap((finding) => {
    if (!finding.hidesChildren || finding.new) return finding;
    const { severity, folders } = finding.hidesChildren;
    const inside = unclaimed.filter((path) => folders.some((folder) => isWithin(path, folder)));
    const [file, ...others] = inside.length > 0 ? inside : unclaimed;
    const files = others.length > 0 ? `${file} or ${others.length} more of the changed files` : file;
    const affected: Finding = {
      ...finding,
      rule: "not-evaluated",
      // A source can reach out of its folder, but most files there are someone else's.
      severity: inside.length > 0 ? severity : "warning",
      message: `No known Application reads ${files}, but the unknown ones under this parent may. ${finding.message}`,
      new: true,
    };
    const allowLine = finding.allowLine && allowLineFor(affected, { qualified: true });
    return [...(finding.rule === "not-evaluated" ? [] : [finding]), { ...affected, allowLine }];
  });
}

/** The changed files that an Application could read, and no known one does. */
async function unclaimedFiles({ change, preview, summaries }: Readers): Promise<string[]> {
  const candidates = change.changedFiles.filter((path) => !NEVER_DEPLOYED.test(path));
  const files = unreadAmong(candidates, change, preview).map((path) => {
    const { snapshot } = change.head.snapshot.entry(path) ? change.head : change.base;
    return { path, snapshot, packages: TOOL_SETTINGS.test(path) ? [] : packageFilesAbove(path, snapshot) };
  });
  // A chart or a kustomization can read a file of any kind. But a kustomization reads the same for every Application.
  const unbuilt = new Set(unreadAmong([...new Set(files.flatMap(({ packages }) => packages))], change, preview));
  for (const { inputs } of summaries) for (const path of inputs) unbuilt.delete(path);
  const mayReadMore = (file: string): boolean => file.endsWith("/Chart.yaml") || unbuilt.has(file);
  const found = files.map(async ({ path, snapshot, packages }) =>
    packages.some(mayReadMore) || (await isDeployable(path, snapshot)) ? [path] : [],
  );
  return (await Promise.all(found)).flat();
}

function packageFilesAbove(path: string, snapshot: Snapshot): string[] {
  const found: string[] = [];
  for (let folder = parentOf(path); folder !== ""; folder = parentOf(folder))
    for (const entry of snapshot.children(folder)) if (PACKAGE_FILE.test(entry.name)) found.push(entry.path);
  return found;
}
