import { matchesGlob } from "../../argocd/glob.ts";
import { asFault } from "../../model/errors.ts";
import { remember } from "../../model/memo.ts";
import type { Snapshot, TreeEntry } from "../../model/snapshot.ts";

/** A file whose text names something of Argo CD's. */
export interface Hit {
  readonly entry: TreeEntry;
  readonly text: string;
  /** It names an Application or a set, and not only a project, a cluster or settings. */
  readonly namesApplications: boolean;
}

const SEARCHED = /\.(ya?ml|json|jsonnet|libsonnet|tpl)$/;
const NAMES_APPLICATION = /kind["']?\s*:\s*["']?Application(Set)?\b|name: *["']?argocd-apps\b/;
const NAMES_SUPPORT =
  /kind["']?\s*:\s*["']?(AppProject|ArgoCD)\b|argocd\.argoproj\.io\/secret-type|name["']?: *["']?argocd-(cmd-params-)?cm\b/;

const verdicts = new WeakMap<object, Map<string, Promise<Omit<Hit, "entry"> | undefined>>>();

/** `run` is anything that lives as long as the run: a file that both sides have is read once. */
export async function scan(snapshot: Snapshot, excluded: readonly string[], run: object): Promise<Hit[]> {
  const known = remember(verdicts, run, () => new Map<string, Promise<Omit<Hit, "entry"> | undefined>>());
  const globs = excluded.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/*`]);
  const files = snapshot
    .descendants("")
    .filter(
      ({ kind, name, path }) =>
        kind === "file" && SEARCHED.test(name) && !globs.some((glob) => matchesGlob(glob, path)),
    );
  const judged = await Promise.all(files.map((entry) => remember(known, entry.id, () => judge(snapshot, entry))));
  return files.flatMap((entry, index) => (judged[index] ? [{ entry, ...judged[index] }] : []));
}

async function judge(snapshot: Snapshot, entry: TreeEntry): Promise<Omit<Hit, "entry"> | undefined> {
  // Whatever reads a file that the clone lacks reports that.
  const bytes = await snapshot.read(entry).catch((error: unknown) => void asFault(error));
  if (!bytes?.includes("argo")) return undefined;
  const text = await snapshot.text(entry);
  const namesApplications = NAMES_APPLICATION.test(text);
  return namesApplications || NAMES_SUPPORT.test(text) ? { text, namesApplications } : undefined;
}
