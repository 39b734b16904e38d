import { posix } from "node:path";
import { referencesInKustomization } from "../../kubernetes/kustomization.ts";
import { parseDocument, parseManifests } from "../../kubernetes/yaml/index.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { objectAt, stringAt } from "../../support/json.ts";
import { KUSTOMIZATION_NAMES } from "../../support/kustomization-names.ts";
import { once } from "../../support/memo.ts";
import { childOf, joinInside, parentOf } from "../../support/paths.ts";
import { escapeRegExp } from "../../support/regexp.ts";
import { readSourceFile } from "../../trace/outline/file.ts";
import { unlessRefused } from "../files/parsing.ts";
import type { FileChange, FileObservation, Rule } from "../rule.ts";

// A new manifest that the kustomization beside it does not list. Nothing is rendered to find it.

/** Files that are kept beside manifests, and are not meant to be applied. */
const NOT_FOR_APPLYING = /(?:^|[-._])(?:example|sample|test|dist|disabled|bak)s?[-._]/i;
/** Manifests for tools other than the API server. */
const TOOL_GROUP =
  /^(?:builtin$|kustomize\.config\.k8s\.io|(?:cli|chainsaw)\.kyverno\.io|skaffold|backstage\.io|kind\.x-k8s\.io)/;

/** A file with more objects, beside a new kustomization, is likely its saved output: nobody forgets to list that many. */
const MOST_BESIDE_NEW_KUSTOMIZATION = 20;

export const rule: Rule = {
  async compareFiles(change) {
    const { base, head, changedFiles, readFiles } = change;
    const moved = new Set(changedFiles.filter((file) => !head.entry(file)).map((file) => posix.basename(file)));
    const added = changedFiles.filter((file) => {
      const name = posix.basename(file);
      const isCandidate = /\.ya?ml$/.test(name) && !NOT_FOR_APPLYING.test(name) && !KUSTOMIZATION_NAMES.includes(name);
      return isCandidate && !base.entry(file) && !moved.has(name) && !readFiles.has(file);
    });
    const others = once(() => otherChangedText(change));
    return (await Promise.all(added.map((file) => unlisted(file, change, others)))).flat();
  },
};

async function unlisted(
  file: string,
  { base, head }: FileChange,
  others: () => Promise<Map<string, string>>,
): Promise<FileObservation[]> {
  const kustomization = await kustomizationFor(file, head);
  if (!kustomization) return [];
  const count = await manifestCountOf(file, head);
  if (count === 0 || (count > MOST_BESIDE_NEW_KUSTOMIZATION && !base.entry(kustomization))) return [];
  // A name in a comment, a script or an overlay shows that the author knows of the file, and applies it some other way.
  const mention = new RegExp(String.raw`(?<![\w.-])${escapeRegExp(posix.basename(file))}\b`);
  if (mention.test(await textAt(head, kustomization))) return [];
  for (const [path, text] of await others()) {
    if (path === file || !mention.test(text)) continue;
    if (!KUSTOMIZATION_NAMES.includes(posix.basename(path)) || (await filesListedIn(path, head)).includes(file))
      return [];
  }
  const entry = posix.relative(`/${parentOf(kustomization)}`, `/${file}`);
  const message = `${kustomization} does not list the new file ${entry}, so kustomize leaves it out. Add it under resources, or under patches if it is one.`;
  return [{ rule: "unlisted-file", severity: "warning", message, file, line: 1 }];
}

/** The kustomization of the file's folder, or else that of the folder above, if it lists the file's neighbours. */
async function kustomizationFor(file: string, snapshot: Snapshot): Promise<string | undefined> {
  const folder = parentOf(file);
  const [own, above] = [folder, parentOf(folder)].map((each) =>
    KUSTOMIZATION_NAMES.map((name) => childOf(each, name)).find((path) => snapshot.resolve(path)),
  );
  if (own !== undefined || above === undefined) return own;
  return (await filesListedIn(above, snapshot)).some((path) => parentOf(path) === folder) ? above : undefined;
}

async function filesListedIn(kustomization: string, snapshot: Snapshot): Promise<string[]> {
  const text = await textAt(snapshot, kustomization);
  const references = referencesInKustomization(objectAt(unlessRefused(() => parseDocument(text))));
  return references.flatMap(({ value }) => joinInside(parentOf(kustomization), value.replace(/^[^=]*=/, "")) ?? []);
}

async function manifestCountOf(file: string, snapshot: Snapshot): Promise<number> {
  const text = await textAt(snapshot, file);
  return (unlessRefused(() => parseManifests(text)) ?? []).filter(({ object }) => {
    const apiVersion = stringAt(object, "apiVersion");
    return apiVersion !== undefined && object.kind !== undefined && !TOOL_GROUP.test(apiVersion);
  }).length;
}

/** Whatever names a new file must have changed with it. */
async function otherChangedText({ head, changedFiles }: FileChange): Promise<Map<string, string>> {
  const files = changedFiles.filter((file) => /\.(?:ya?ml|md|sh)$|(?:Kustomization|Makefile)$/.test(file));
  return new Map(await Promise.all(files.map(async (file) => [file, await textAt(head, file)] as const)));
}

async function textAt(snapshot: Snapshot, path: string): Promise<string> {
  return (await readSourceFile(snapshot, path))?.lines.join("\n") ?? "";
}
