// Resolves the paths and URLs that a kustomization names, and records the files that kustomize will need.

import { posix } from "node:path";
import type { Reference } from "../../kubernetes/kustomization.ts";
import { parseDocument } from "../../kubernetes/yaml/index.ts";
import type { Fetched } from "../../model/sources.ts";
import { asFault, certain, type Fault, RefusedError } from "../../support/errors.ts";
import { isObject, type JsonObject } from "../../support/json.ts";
import { KUSTOMIZATION_NAMES } from "../../support/kustomization-names.ts";
import { childOf, isWithin, joinInside } from "../../support/paths.ts";
import { hashOf } from "../../system/hash.ts";
import { certainly } from "../certainty.ts";
import type { RenderRequest } from "../contract.ts";
import { lineOf, parsing, refusalIn } from "../faults.ts";
import type { TemplateFeatures } from "../helm/analysis/features.ts";
import type { Chart } from "../helm/chart.ts";
import { type Input, inputFrom, textOf } from "../inputs.ts";
import { follow } from "../paths.ts";
import { NO_LOAD_RESTRICTIONS } from "./build-options.ts";
import { isUrl, parseRemoteBase, type RemoteBase } from "./remote.ts";

/** A folder of a repository. `mount` is where that repository is written to disk for kustomize. */
export interface KustomizeFolder {
  readonly fetched: Fetched;
  readonly mount: string;
  readonly directory: string;
}

/** What one kustomization reads itself. The kustomizations that it includes are only listed, in `folders`. */
export interface FolderScan {
  readonly request: RenderRequest;
  readonly layout: Map<string, Input>;
  readonly inputs: Input[];
  readonly folders: KustomizeFolder[];
  /** The features of each chart that it inflates. */
  readonly charts: TemplateFeatures[];
  /** Set only in the side under review. */
  readonly helmCharts: HelmChartsEntry[];
  /** The build options without which kustomize refuses it. */
  readonly neededOptions: Set<string>;
  readonly standIns: Set<string>;
  readonly faults: Fault[];
  /** The folders and paths that decide all the above. */
  readonly watched: string[];
  readonly clones: Clone[];
}

/** An entry of a kustomization's `helmCharts`, with its chart. */
export interface HelmChartsEntry {
  readonly place: KustomizeFolder;
  readonly kustomization: Kustomization;
  readonly index: number;
  readonly chart: Chart;
}

/** A remote base's repository, as it was found. */
export interface Clone {
  readonly repoURL: string;
  readonly revision: string;
  readonly result: Fetched | Fault;
}

/** What a reference leads to. `rewritten` is set when kustomize must be told another path. */
export type ResolvedReference = (
  { readonly file: Input; readonly layoutPath: string } | { readonly folder: KustomizeFolder }
) & {
  readonly rewritten?: string;
};

export interface Kustomization {
  readonly file: Input;
  readonly layoutPath: string;
  readonly document: JsonObject;
}

export function startScan({ directory }: KustomizeFolder, request: RenderRequest): FolderScan {
  const found = { inputs: [], folders: [], charts: [], helmCharts: [], faults: [], clones: [] };
  return { request, layout: new Map(), neededOptions: new Set(), standIns: new Set(), watched: [directory], ...found };
}

export async function readKustomization(scan: FolderScan, place: KustomizeFolder): Promise<Kustomization> {
  const { fetched, directory } = place;
  const names = KUSTOMIZATION_NAMES.filter((name) => fetched.snapshot.entry(childOf(directory, name)));
  // If there are several, kustomize is to refuse them.
  const [target] = (names.length > 0 ? names : KUSTOMIZATION_NAMES).map((name) => addLocal(scan, place, name));
  if (!target || !("file" in target)) throw certain(new RefusedError(`${directory || "."} has no kustomization.yaml`));
  const text = await textOf(target.file);
  const document = await certainly(() => parsing(target.file, () => parseDocument(text)));
  return { document: isObject(document) ? document : {}, ...target };
}

/**
 * Finds what a reference names, and lays it out. Whatever is not found is refused here, so that kustomize never goes
 * looking for it, be that outside the repository or on the network.
 */
export async function resolveReference(
  scan: FolderScan,
  place: KustomizeFolder,
  { role, value }: Pick<Reference, "role" | "value">,
): Promise<ResolvedReference> {
  const mayBeFolder = role === "resource" || role === "component" || role === "config";
  const base = mayBeFolder ? parseRemoteBase(value) : undefined;
  const download = (): Promise<ResolvedReference> => addDownload(scan, place, value);
  const clone = async (): Promise<ResolvedReference> => (base ? addRemoteBase(scan, place, base) : download());
  if (isUrl(value)) {
    // Kustomize tries the one and then the other. Start with the likelier, and report its fault.
    const [first, second] = /\.(?:ya?ml|json)$/.test(value) ? [download, clone] : [clone, download];
    return first().catch((error: unknown) => {
      const fault = asFault(error);
      return base && role !== "component" ? second().catch(() => Promise.reject(fault)) : Promise.reject(fault);
    });
  }
  if (/^(?:git::)?file:\/\//i.test(value)) throw new RefusedError(`${value} is outside the repository`);
  // An address such as `github.com/owner/name` is a path only if there is such a file.
  if (base && place.fetched.snapshot.resolve(pathInRepository(place, value))?.kind !== "file") return clone();
  const target = addLocal(scan, place, value);
  if (target && "file" in target && !isWithin(target.file.path, place.directory))
    scan.neededOptions.add(NO_LOAD_RESTRICTIONS);
  if (target && ("file" in target || mayBeFolder)) return target;
  throw certain(new RefusedError(`${value} ${target ? "is a folder, where a file is needed" : "does not exist"}`));
}

/** Runs `work`, and records any fault at the line that holds `where.text`, so that the scan can go on. */
export async function recordingFault<T>(
  scan: FolderScan,
  where: { file: Input; text: string },
  work: () => Promise<T>,
): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    const fault = asFault(error);
    const isBare = fault instanceof RefusedError && fault.file === undefined;
    scan.faults.push(
      isBare
        ? certain(
            refusalIn(where.file, fault.message, lineOf(await textOf(where.file), where.text)),
            fault.isCertain === true,
          )
        : fault,
    );
    return undefined;
  }
}

export function pathInRepository(place: KustomizeFolder, path: string): string {
  const joined = joinInside(place.directory, path);
  if (joined === undefined) throw new RefusedError(`${path.split("\n")[0]} is outside the repository`);
  return joined;
}

/**
 * Adds a path of the repository to the layout. Symlinks stay symlinks, since kustomize's load restrictor resolves them.
 */
export function addLocal(scan: FolderScan, place: KustomizeFolder, path: string): ResolvedReference | undefined {
  const joined = pathInRepository(place, path);
  const { entry, file, inputs } = follow(place.fetched, joined);
  scan.watched.push(joined);
  scan.inputs.push(...inputs);
  if (!file && entry?.kind !== "directory") return undefined;
  for (const input of inputs) scan.layout.set(childOf(place.mount, input.path), input);
  return file
    ? { file, layoutPath: childOf(place.mount, file.path) }
    : { folder: { ...place, directory: entry?.path ?? "" } };
}

/** Adds a downloaded file inside the kustomization's folder. It keeps its name, which a generator may use as a key. */
async function addDownload(scan: FolderScan, place: KustomizeFolder, url: string): Promise<ResolvedReference> {
  const name = posix.basename(url).replace(/[^\w.-]|^\.+$/g, "_");
  const file = inputFrom(name, await scan.request.sources.download(url));
  if (/^\s*<(?:!doctype|html)/i.test(await textOf(file)) && parseRemoteBase(url) && !/\.html?$/.test(name)) {
    throw new RefusedError(`${url} is a web page`);
  }
  const rewritten = `.remote-${file.id.slice(0, 16)}/${name}`;
  const layoutPath = posix.join(place.mount, place.directory, rewritten);
  scan.inputs.push(file);
  scan.layout.set(layoutPath, file);
  return { file, layoutPath, rewritten };
}

async function addRemoteBase(
  scan: FolderScan,
  from: KustomizeFolder,
  { repoURL, revision, path }: RemoteBase,
): Promise<ResolvedReference> {
  const fetched = await scan.request.sources.git(repoURL, revision).catch(asFault);
  scan.clones.push({ repoURL, revision, result: fetched });
  if (fetched instanceof Error) throw fetched;
  const mount = `remote-${hashOf([repoURL, revision]).slice(0, 16)}`;
  const target = addLocal(scan, { fetched, mount, directory: "" }, path);
  if (!target || !("folder" in target)) throw new RefusedError(`${path} is not a folder of ${repoURL} at ${revision}`);
  const rewritten = posix.relative(`/${from.mount}/${from.directory}`, `/${mount}/${target.folder.directory}`);
  return { ...target, rewritten: rewritten || "." };
}
