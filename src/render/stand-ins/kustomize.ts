// `kustomize build`, as a plugin calls it, done by wetdiff's own kustomize renderer.

import { posix } from "node:path";
import type { Snapshot, TreeEntry } from "../../model/snapshot.ts";
import { hashOf } from "../../system/hash.ts";
import type { RenderUnit, Source, ToolObject } from "../contract.ts";
import { NO_LOAD_RESTRICTIONS } from "../kustomize/build-options.ts";
import { prepareKustomize } from "../kustomize/index.ts";
import { joinUnits, mayVary, otherResultOf, type Output, unitsOf, yamlOf } from "./output.ts";
import { checkKnown, folderIn, type Shell } from "./state.ts";
import { unsupported } from "./unsupported.ts";

/** A file that a command wrote. `id` tells its content, which is only worked out when kustomize needs it. */
interface WrittenFile {
  readonly id: string;
  text(): Promise<string>;
}

type Pick = (unit: RenderUnit) => Promise<readonly ToolObject[]>;

const TAKES_VALUE = /^--(?:load[-_]restrictor|reorder|helm-(?:command|kube-version|api-versions))$/;

export async function kustomizeCommand([command = "", ...args]: readonly string[], shell: Shell): Promise<Output> {
  if (command !== "build") throw unsupported(`kustomize ${command}`);
  checkKnown(args);
  const at = args.findIndex((arg, index) => !arg.startsWith("-") && !TAKES_VALUE.test(args[index - 1] ?? ""));
  const options = args.filter((_, index) => index !== at).join(" ");
  const { source, trustedText } = shell;
  const { settings, trustedBuildOptions } = source.request;
  const request: Source["request"] = {
    ...source.request,
    settings: { ...settings, values: { ...settings.values, "kustomize.buildOptions": options } },
    trustedBuildOptions: async () =>
      trustedText.includes("LoadRestrictionsNone") ? [NO_LOAD_RESTRICTIONS] : trustedBuildOptions(),
  };
  const build = { ...source, request, spec: {}, directory: folderIn(shell, args[at] ?? ".") };
  const written = new Map([...shell.written].filter(([path]) => !path.startsWith("/")));
  const unit = written.size > 0 ? await prepareOver(build, written) : joinUnits(await prepareKustomize(build));
  return [{ unit, tool: "kustomize" }];
}

/** A build of the repository with these files written into it. */
async function prepareOver(source: Source, written: ReadonlyMap<string, Output>): Promise<RenderUnit> {
  const earlier = joinUnits([...written.values()].flat().flatMap((part) => ("unit" in part ? part.unit : [])));
  const prepare = async (variant: string, pick: Pick): Promise<RenderUnit> => {
    const files = new Map([...written].map(([path, output]) => [path, fileOf(output, variant, pick)]));
    const fetched = { ...source.fetched, snapshot: withFiles(source.fetched.snapshot, files) };
    const reads = { ...source.reads, inputs: [] };
    try {
      return joinUnits(await prepareKustomize({ ...source, fetched, reads }));
    } finally {
      // What a written file was made from is among the inputs already.
      const inputs = (reads as Source["reads"]).inputs.flat().filter(({ path }) => !written.has(path));
      source.reads.inputs.push(inputs);
    }
  };
  const unit = await prepare("first", (each) => each.render());
  // The earlier renders must end before kustomize's task starts, or the two could wait for each other's place in the queue.
  const variants = async (): Promise<(readonly ToolObject[])[]> => {
    await otherResultOf(earlier);
    return [await otherResultOf(await prepare("other", otherResultOf))];
  };
  return {
    ...unit,
    cost: unit.cost + earlier.cost,
    readsApiVersions: unit.readsApiVersions || earlier.readsApiVersions,
    render: () => earlier.render().then(() => unit.render()),
    variants: [earlier, unit].some(mayVary) ? variants : undefined,
  };
}

function fileOf(output: Output, variant: string, pick: Pick): WrittenFile {
  const textOfPart = async (part: Output[number]): Promise<string> =>
    "unit" in part ? yamlOf(await pick(part.unit)) : part.text;
  return {
    id: hashOf([variant, unitsOf(output).map(({ key }) => key)]),
    text: async () => (await Promise.all(output.map(textOfPart))).join(""),
  };
}

function withFiles(snapshot: Snapshot, files: ReadonlyMap<string, WrittenFile>): Snapshot {
  const added = (path: string): TreeEntry | undefined => {
    const id = files.get(path)?.id;
    return id ? { path, name: posix.basename(path), kind: "file", id, executable: false } : undefined;
  };
  // A folder's id must tell its content, the written files included.
  const digest = hashOf([...files].map(([path, { id }]) => [path, id]));
  const changed = (entry: TreeEntry | undefined): TreeEntry | undefined =>
    entry?.kind === "directory" ? { ...entry, id: hashOf([entry.id, digest]) } : entry && (added(entry.path) ?? entry);
  return {
    ...snapshot,
    entry: (path) => added(path) ?? changed(snapshot.entry(path)),
    resolve: (path) => added(path) ?? changed(snapshot.resolve(path)),
    read: async (entry) => {
      const text = await files.get(entry.path)?.text();
      return text === undefined ? snapshot.read(entry) : Buffer.from(text);
    },
  };
}
