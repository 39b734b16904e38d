import type { Config } from "../config/schema.ts";
import { type Lack, NotEvaluatedError } from "../model/errors.ts";
import type { Change, Fleet, Instance } from "../model/fleet.ts";
import { toJsonText } from "../model/json.ts";
import type { Preparation } from "../model/rendering.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { parentOf } from "../render/paths.ts";
import { type Review, review } from "./review.ts";
import { hidesPrivate, type Session } from "./session.ts";

// Most pull requests edit a file or two, which most of a repository's instances do not read. Such an instance is the same
// on both sides, so its part of the plan can be made from one, and kept for the next pull request from that base.

const PASSING: readonly Lack[] = ["limit", "system", "network"];

/** An instance's part of any plan that edits none of its inputs. */
export interface Summary extends Pick<Review, "applications" | "findings"> {
  readonly inputs: readonly string[];
}

/** The changed files, if the change only edits what they say. A file that comes or goes can match any glob. */
export function editedFiles(changed: readonly string[], base: Snapshot, head: Snapshot): readonly string[] | undefined {
  const isEdit = (path: string): boolean =>
    path !== ".gitmodules" && [base, head].every((side) => side.entry(path)?.kind === "file");
  return changed.every(isEdit) ? changed : undefined;
}

/** The files and whole folders of this repository that an instance reads. */
export function inputsOf(instance: Instance): Set<string> {
  const inputs = new Set<string>();
  for (const reader of [...instance.sets, ...preparationsOf(instance)])
    for (const path of reader.inputs) inputs.add(path);
  return inputs;
}

export function isAmong(path: string, inputs: ReadonlySet<string>): boolean {
  return inputs.has(path) || (path !== "" && isAmong(parentOf(path), inputs));
}

/** Whether its inputs alone decide it: not the commit's id, a plugin, a promotion, or a fault that may pass. */
export function canSummarise(instance: Instance): boolean {
  const { applications, sets } = instance;
  const sources = preparationsOf(instance).flatMap((preparation) => preparation.sources);
  return (
    // One that reads this repository also shows that its URL is known.
    applications.some(({ preparation }) => preparation.sources.some(({ fetched }) => fetched?.local)) &&
    ![...applications, ...sets].some(({ branch }) => branch) &&
    ![...instance.roots, ...sets, ...preparationsOf(instance)].some(
      ({ fault }) => fault instanceof NotEvaluatedError && PASSING.includes(fault.lack),
    ) &&
    !sources.some(({ tool, spec }) => tool === "plugin" || toJsonText(spec).includes("ARGOCD_APP_REVISION"))
  );
}

/** Reviews the instance against itself. `fleet` holds it among the others. */
export async function summarise(
  instance: Instance,
  { fleet, config, session }: { fleet: Fleet; config: Config; session: Session },
): Promise<Summary> {
  const alone: Fleet = {
    ...fleet,
    instances: fleet.instances.map((other) => (other === instance ? other : emptied(other))),
    applications: instance.applications,
  };
  const pairs = instance.applications.map((app) => ({ id: app.id, base: app, head: app, affected: false }));
  const change: Change = { base: alone, head: alone, pairs, changedFiles: [] };
  const options = {
    config,
    host: session.host,
    hidePrivate: hidesPrivate(session, config),
    all: false,
    instanceWide: true,
  };
  const { applications, findings } = await review(change, pairs, options);
  return { inputs: [...inputsOf(instance)], applications, findings };
}

/** Keeps an instance's place in a fleet when its summary stands for it. */
export function emptied({ name, settings }: Pick<Instance, "name" | "settings">): Instance {
  const none = { roots: [], clusters: [], repositories: [], projects: [], sets: [], applications: [], rejects: [] };
  return { name, settings, ...none, applicationsOn: () => [], crd: () => Promise.resolve(undefined) };
}

function preparationsOf({ roots, applications }: Instance): Preparation[] {
  return [...roots, ...applications].map(({ preparation }) => preparation);
}
