// Mirrors Argo CD v3.5.1: reposerver/repository/repository.go.

import { matchesArgoGlob } from "../../argocd/glob.ts";
import { isAtLeast } from "../../argocd/version.ts";
import { ONE, parseQuantity } from "../../kubernetes/quantity.ts";
import type { TreeEntry } from "../../model/snapshot.ts";
import { RefusedError } from "../../support/errors.ts";
import { certainly } from "../certainty.ts";
import type { MatchedFile, RenderUnit, Source, ToolObject } from "../contract.ts";
import { type Input, inputOf, textOf } from "../inputs.ts";
import { prepareJsonnet } from "../jsonnet/index.ts";
import { follow } from "../paths.ts";
import { isEnabled } from "../source-type.ts";
import { manifestsIn, SKIP_MARKER } from "./manifests.ts";

const MANIFEST_NAME = /\.(?:yaml|yml|json|jsonnet)$/;
/** Argo CD's default for `reposerver.max.combined.directory.manifests.size`. */
const COMBINED_SIZE = "10M";

export async function prepareDirectory(source: Source): Promise<RenderUnit[]> {
  const matched = matchedFiles(source);
  const programs: MatchedFile[] = [];
  for (const each of matched.filter(isJsonnet)) {
    if (isEnabled("jsonnet", source.request.settings) && !(await isSkipped(each.file, source))) programs.push(each);
  }
  // An import is looked for in every library folder.
  if (programs.length > 0) source.reads.watched.push([""]);
  const jsonnet = await prepareJsonnet(source, programs);
  const plain = matched.filter((each) => !isJsonnet(each));
  // Argo CD refuses the whole directory if its files are too large together, so that check is a unit of its own.
  return [
    sizeCheck(plain, source),
    ...matched.flatMap((each) => (isJsonnet(each) ? (jsonnet.get(each) ?? []) : [plainUnit(each, source)])),
  ];
}

function matchedFiles({ fetched, directory, file, spec, reads }: Source): MatchedFile[] {
  if (file) return [{ path: file.path, file: inputOf(fetched, file) }];
  const { recurse, include, exclude } = spec.directory ?? {};
  const isWanted = ({ path, name, kind }: TreeEntry): boolean => {
    if (kind === "submodule") return recurse === true;
    if (kind === "directory" || !MANIFEST_NAME.test(name)) return false;
    const relative = directory ? path.slice(directory.length + 1) : path;
    return !(exclude && matchesArgoGlob(exclude, relative)) && (!include || matchesArgoGlob(include, relative));
  };
  const entries = recurse ? fetched.snapshot.descendants(directory) : fetched.snapshot.children(directory);
  const found = entries.filter(isWanted).map(({ path }) => ({ path, ...follow(fetched, path) }));
  reads.inputs.push(found.flatMap(({ inputs }) => inputs));
  return found.flatMap(({ path, file: input }) => (input ? [{ path, file: input }] : []));
}

function isJsonnet({ path }: MatchedFile): boolean {
  return path.endsWith(".jsonnet");
}

function honoursMarker({ request }: Source): boolean {
  return isAtLeast(request.settings.version, "3.1");
}

async function isSkipped(file: Input, source: Source): Promise<boolean> {
  return honoursMarker(source) && (await textOf(file)).includes(SKIP_MARKER);
}

function plainUnit({ path, file }: MatchedFile, source: Source): RenderUnit {
  const format = path.endsWith(".json") ? "json" : "yaml";
  const isRoot = source.request.root === true;
  return {
    key: `${format} ${file.id} ${honoursMarker(source)} ${isRoot}`,
    cost: 0.5,
    render: async () => ((await isSkipped(file, source)) ? [] : certainly(() => manifestsIn(file, { format, isRoot }))),
  };
}

function sizeCheck(files: readonly MatchedFile[], source: Source): RenderUnit {
  const { root, settings } = source.request;
  const limit = settings.parameters["reposerver.max.combined.directory.manifests.size"] || COMBINED_SIZE;
  // No Argo CD renders a root, and to Argo CD zero means no limit.
  const maxBytes = (!root && Number((parseQuantity(limit) ?? 0n) / ONE)) || Infinity;
  const sizeOf = async ({ file }: MatchedFile): Promise<number> =>
    (await isSkipped(file, source)) ? 0 : Buffer.byteLength(await textOf(file));
  const render = async (): Promise<ToolObject[]> => {
    const sizes = await Promise.all(files.map(sizeOf));
    if (sizes.reduce((sum, size) => sum + size, 0) <= maxBytes) return [];
    throw new RefusedError(`${source.directory || "."}: exceeded max combined manifest file size (${limit})`);
  };
  return { key: `size ${maxBytes}`, cost: 0, render };
}
