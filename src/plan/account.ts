import { isSetAffected } from "../checks/affected.ts";
import { allowLineFor } from "../checks/allowances.ts";
import type { PassedOver } from "../discovery/candidates/candidate.ts";
import { setupFinding } from "../discovery/setup-findings.ts";
import { compareBytes } from "../git/snapshot.ts";
import type { Finding } from "../model/finding.ts";
import type { App, Change, Pair } from "../model/fleet.ts";
import type { ChangedFile } from "../model/plan.ts";
import { SEVERITIES } from "../model/rules.ts";
import type { Sides } from "../sides/sides.ts";
import { NotEvaluatedError } from "../support/errors.ts";
import { groupBy } from "../support/memo.ts";
import { changedInputs, changedUnder } from "../trace/changed-inputs.ts";
import { causesOf } from "../trace/index.ts";
import { looksLikeManifest, openPossibleReads } from "./possible-reads.ts";
import type { Work } from "./scope.ts";

// Gives every changed file a state, so that a run cannot pass without having looked at what the change deploys.

/** Which changed files one instance reads. */
export interface FilesRead {
  /** By a root, set or Application that was evaluated. */
  readonly used: readonly string[];
  /** Those, and the values files that a chart's folder holds for other clusters: the chart can read them, but did not. */
  readonly readable: readonly string[];
  /** By a set or Application that has no result. */
  readonly unknown: readonly ChangedFile[];
}

export interface Account {
  readonly files: ChangedFile[];
  /** The manifests and values files that nothing reads. They are often a mistyped path. */
  readonly unreadFiles: string[];
  /** The given findings, with a new one for each parent whose unknown Applications may read a changed file. */
  readonly findings: Finding[];
}

export async function filesReadBy(merge: Work, promotion: Work | undefined): Promise<FilesRead> {
  const work = promotion ? [merge, promotion] : [merge];
  const unknown = work.flatMap(({ change, pairs }) => pairs.map((pair) => unknownThrough(pair, change)));
  const read = (inputsOf: InputsOf): string[] => [
    ...new Set(work.flatMap(({ change }) => filesRead(change, inputsOf))),
  ];
  return {
    used: read(changedInputs),
    readable: read(({ inputs }, change) => changedUnder(inputs, change)),
    unknown: [...(await Promise.all(unknown)).flat(), ...unknownThroughSets(merge.change)],
  };
}

/** Joins what each instance reads with what the Applications that could not be seen may read. */
export async function accountFor(
  { base, head, changedFiles, configs }: Sides,
  given: { files: readonly FilesRead[]; findings: readonly Finding[]; passedOver: readonly PassedOver[] },
): Promise<Account> {
  const ofPassedOver = new Map(
    given.passedOver.flatMap((each) =>
      passedOverFinding(each, configs.path).map((finding) => [finding, each] as const),
    ),
  );
  const findings = [...given.findings, ...ofPassedOver.keys()];
  const used = new Set(given.files.flatMap((files) => files.used));
  const readable = new Set(given.files.flatMap((files) => files.readable));
  const unused = changedFiles.filter((path) => !used.has(path) && path !== configs.path);
  const possibleReads = openPossibleReads([base.snapshot, head.snapshot]);
  const mayRead = await Promise.all(
    findings.map((finding) =>
      possibleReads(finding.hidesChildren?.folders ?? [], unused, ofPassedOver.get(finding)?.valueFileNames),
    ),
  );

  const unknown = [
    ...given.files.map((files) => files.unknown),
    ...findings.map(({ application, file }, index) =>
      (mayRead[index] ?? []).map((path) => unknownFile(path, application ?? file)),
    ),
  ].flat();
  const known = changedFiles.map((path): ChangedFile => ({
    path,
    state: readable.has(path) ? "read" : "unread",
  }));
  const changed = new Set(changedFiles);
  const files = joinFiles([...known, ...unknown.filter(({ path }) => changed.has(path))]);

  const unread = files.flatMap(({ path, state }) => (state === "unread" ? path : []));
  const areManifests = await Promise.all(unread.map((path) => looksLikeManifest(path, head.snapshot)));
  return {
    files,
    unreadFiles: unread.filter((_, index) => areManifests[index]),
    findings: findings
      .flatMap((finding, index) => asAffectedBy(finding, mayRead[index] ?? []))
      .filter((finding) => !ofPassedOver.has(finding)),
  };
}

/** Makes one entry of all that is said of a file, by several readers or several shards: the least known state wins. */
export function joinFiles(files: readonly ChangedFile[]): ChangedFile[] {
  return [...groupBy(files, ({ path }) => path)].map(([path, said]) => {
    const by = [...new Set(said.flatMap((file) => file.by ?? []))].sort(compareBytes);
    if (by.length > 0) return { path, state: "unknown", by };
    return { path, state: said.some(({ state }) => state === "read") ? "read" : "unread" };
  });
}

type InputsOf = (preparation: App["preparation"], change: Change) => string[];

/** The changed files that a known root, set or Application reads, on either side. */
function filesRead(change: Change, inputsOf: InputsOf): string[] {
  return [change.base, change.head].flatMap(({ snapshot, roots, applications, sets }) => [
    ...[...roots, ...applications].flatMap(({ preparation }) => inputsOf(preparation, change)),
    // Of a folder, a git generator reads only the name.
    ...changedUnder(
      sets.flatMap(({ inputs }) => inputs.filter((path) => snapshot.entry(path)?.kind !== "directory")),
      change,
    ),
  ]);
}

/** The files behind an affected Application that has no result. That Argo CD refuses only one side is a result. */
async function unknownThrough(pair: Pair, change: Change): Promise<ChangedFile[]> {
  if (!pair.affected) return [];
  const outcomes = await Promise.all([pair.base?.outcome(), pair.head?.outcome()]);
  const isUnknown =
    pair.unknown instanceof NotEvaluatedError ||
    outcomes.some((outcome) => outcome?.status === "skipped") ||
    outcomes.every((outcome) => outcome?.status === "failed");
  if (!isUnknown) return [];
  const { read, defining } = await causesOf(pair, change);
  const { name } = (pair.head ?? pair.base) as App;
  return [...read, ...defining].map((path) => unknownFile(path, name));
}

/** The files behind an affected set whose Applications are not all known. */
function unknownThroughSets(change: Change): ChangedFile[] {
  return [change.base, change.head]
    .flatMap(({ sets }) => sets)
    .filter((set) => (set.fault instanceof NotEvaluatedError || set.gaps.length > 0) && isSetAffected(set, change))
    .flatMap(({ name, inputs, definition: { rendered, parent } }) => {
      const isPlainFile = rendered?.file !== undefined && rendered.line !== undefined;
      const defining = isPlainFile ? [rendered.file] : parent.type === "set" ? [] : parent.preparation.inputs;
      return changedUnder([...defining, ...inputs], change).map((path) => unknownFile(path, name));
    });
}

/** Discovery took this for no root, but it may be applied by hand. It is reported only if the change may reach it. */
function passedOverFinding({ path, reason, reads }: PassedOver, configPath: string): Finding[] {
  if (!reads) return [];
  const message = `${path} holds an Application or ApplicationSet, and was passed over: ${reason}. If it is deployed, list it as a root under instances in ${configPath}. If not, list it under exclude.paths.`;
  const hidesChildren = { severity: "error" as const, folders: [...reads] };
  return [{ ...setupFinding("not-evaluated", "notice", { message, file: path, line: 1 }), hidesChildren }];
}

function unknownFile(path: string, by: string): ChangedFile {
  return { path, state: "unknown", by: [by] };
}

/** A parent with no result counts as affected once its Applications may read a file that no known one does. */
function asAffectedBy(finding: Finding, [file, ...others]: readonly string[]): Finding[] {
  if (file === undefined || !finding.hidesChildren) return [finding];
  const { severity } = finding.hidesChildren;
  if (finding.new && SEVERITIES.indexOf(finding.severity) <= SEVERITIES.indexOf(severity)) return [finding];
  const files = others.length > 0 ? `${file} or ${others.length} more of the changed files` : file;
  // An offline run may lack dozens of parents. With one message, the report gives them one line.
  const isShared = severity === "notice";
  const cause = isShared ? ", which this offline run could not evaluate." : `. ${finding.message}`;
  const affected: Finding = {
    ...finding,
    rule: "not-evaluated",
    severity,
    message: `No evaluated Application reads ${files}, but it may be deployed from here${cause}`,
    new: true,
  };
  const allowLine = finding.allowLine && allowLineFor(affected, { qualified: true });
  return [...(finding.rule === "not-evaluated" && !isShared ? [] : [finding]), { ...affected, allowLine }];
}
