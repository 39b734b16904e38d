import { DEFAULT_CONFIG_PATH } from "../config/parse.ts";
import { readableText } from "../git/readable-text.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { MAY_MAKE_APPLICATIONS, NAMES_CRD } from "../queries/prefilters.ts";
import { asFault } from "../support/errors.ts";
import type { Run } from "./run.ts";

// A promotion tool writes plain manifests to a branch such as `env/prod`. The Applications that follow that branch, and
// wetdiff's config, stay on the default branch.

const MAY_HOLD_APPLICATIONS = /\.(ya?ml|json|jsonnet|libsonnet|tpl)$/;

/** The default branch's files, if the target is another branch that holds no Application. */
export async function defaultBranchInPlaceOf(base: Snapshot, run: Run): Promise<Snapshot | undefined> {
  if (run.targetBranch === run.defaultBranch || (await holdsApplications(base))) return undefined;
  const pin = await run.findPin(run.defaultBranch).catch(asFault);
  return pin && !(pin instanceof Error) ? run.repository.snapshot(pin.commit) : undefined;
}

export function hasConfig(snapshot: Snapshot, { options }: Run): boolean {
  const paths = options.configPath === undefined ? [DEFAULT_CONFIG_PATH, ".wetdiff.yml"] : [options.configPath];
  return paths.some((path) => snapshot.resolve(path));
}

async function holdsApplications(snapshot: Snapshot): Promise<boolean> {
  const files = snapshot
    .descendants("")
    .filter(({ kind, path }) => kind === "file" && MAY_HOLD_APPLICATIONS.test(path));
  const texts = await Promise.all(files.map((file) => readableText(snapshot, file)));
  // Argo CD's own CRDs and roles name the kinds too.
  const isApplication = (document: string): boolean =>
    MAY_MAKE_APPLICATIONS.test(document) && !NAMES_CRD.test(document);
  return texts.some((text) => text?.includes("argo") && text.split(/^---/m).some(isApplication));
}
