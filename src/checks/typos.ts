import { typoIn } from "../argocd/typos.ts";
import { readableText } from "../git/readable-text.ts";
import { parseManifests } from "../kubernetes/yaml/index.ts";
import type { App, Change, Definition, Instance, Resource } from "../model/fleet.ts";
import type { RenderedObject } from "../model/rendering.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { describeParent } from "../queries/describe.ts";
import { SKIP_MARKER } from "../render/directory/manifests.ts";
import { asFault, RefusedError } from "../support/errors.ts";
import { stringAt } from "../support/json.ts";
import { withLookAlikeNamed } from "../support/look-alikes.ts";
import { isWithin } from "../support/paths.ts";
import { isRootAffected } from "./affected.ts";
import type { Observation } from "./rule.ts";
import { sentences } from "./sentences.ts";

// Typos that would otherwise go unnoticed: a misspelt Application kind, or a file that Argo CD silently skips.

const MEANT_AS_MANIFEST = [/^\W?(?:apiVersion|kind)\b/im, /^\W?metadata\b/im];

export async function typosInApplication(app: App, resources: readonly Resource[]): Promise<Observation[]> {
  const misspelt = resources.flatMap((resource) => misspelling(resource, app));
  return [...misspelt, ...(await passedOver(app, resources))];
}

/** Loading the instance has rendered the roots already. A plain directory with a typo has a fault instead. */
export async function typosInRoots(instance: Instance, change: Change | undefined): Promise<Observation[]> {
  const roots = instance.roots.filter((root) => !root.fault && isRootAffected(root, change));
  const found = roots.map(async (root) => (await root.preparation.render()).flatMap((each) => misspelling(each, root)));
  return (await Promise.all(found)).flat();
}

function misspelling(rendered: RenderedObject, parent: Definition["parent"]): Observation[] {
  const { object } = rendered;
  const typo = typoIn(object);
  if (!typo) return [];
  const [namespace = "", name = ""] = ["namespace", "name"].map((field) => stringAt(object, "metadata", field));
  return [
    {
      rule: "render-failed",
      severity: "error",
      message: sentences(`The API server knows no such type, so ${describeParent(parent)} cannot sync`, typo.message),
      identity: `typo ${namespace}/${name}`,
      owner: parent.type === "root" ? undefined : parent,
      subject: { definition: { namespace, name, object, parent, rendered }, path: [typo.field] },
    },
  ];
}

/** Argo CD skips a file that does not parse, unless it holds all of `apiVersion:`, `kind:` and `metadata:`. */
async function passedOver(app: App, resources: readonly Resource[]): Promise<Observation[]> {
  const { sources, inputs } = app.preparation;
  const filesWithObjects = new Set(resources.map(({ file }) => file));
  const found = sources.flatMap(({ tool, fetched, directory }) => {
    if (tool !== "directory" || fetched?.local !== "side") return [];
    const isOwn = (file: string): boolean => /\.ya?ml$/.test(file) && isWithin(file, directory);
    return inputs
      .filter((file) => isOwn(file) && !filesWithObjects.has(file))
      .map((file) => skipOf(file, fetched.snapshot));
  });
  return (await Promise.all(found)).flat().map(({ file, fault }) => ({
    rule: "render-failed",
    severity: "warning",
    message: sentences(`Argo CD passes over ${file}, and applies nothing of it`, fault.message),
    identity: `file ${file}`,
    owner: app,
    subject: { location: { file, line: fault.line ?? 1 } },
  }));
}

async function skipOf(file: string, snapshot: Snapshot): Promise<{ file: string; fault: RefusedError }[]> {
  const entry = snapshot.entry(file);
  const text = (entry?.kind === "file" && (await readableText(snapshot, entry))) || "";
  if (text.includes(SKIP_MARKER) || !MEANT_AS_MANIFEST.every((pattern) => pattern.test(text))) return [];
  try {
    parseManifests(text);
    return [];
  } catch (error) {
    const fault = asFault(error);
    return fault instanceof RefusedError ? [{ file, fault: withLookAlikeNamed(fault, text) }] : [];
  }
}
