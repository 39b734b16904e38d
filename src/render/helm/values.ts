// Mirrors Argo CD v3.5.1: reposerver/repository/repository.go, util/io/path/resolved.go.

import { DEFAULT_SCHEMES, VALUES_FILE_SCHEMES } from "../../argocd/needed-settings.ts";
import { isAtLeast } from "../../argocd/version.ts";
import type { HelmOptions } from "../../model/argocd.ts";
import type { Fetched } from "../../model/sources.ts";
import { asFault, certain, type Fault, needing, NotEvaluatedError, RefusedError } from "../../support/errors.ts";
import { toJsonText } from "../../support/json.ts";
import { isGlob, joinFromRoot, searchedPathOf } from "../../support/paths.ts";
import type { Source } from "../contract.ts";
import { buildEnvironment, substitute } from "../environment.ts";
import { type Input, inputFrom } from "../inputs.ts";
import { expandGlob, follow } from "../paths.ts";
import { asIfDecrypted } from "../sops.ts";
import { fetchRef, refNameIn } from "./refs.ts";

export interface Values {
  /** Value files, then the inline values: in rising precedence. */
  readonly layers: readonly Input[];
  readonly fileParameters: ReadonlyMap<string, Input>;
}

/** `fetched` is unset if the chart could not be fetched. Only `$ref` value files can then be resolved. */
type Context = Pick<Source, "request" | "spec" | "variables" | "reads"> &
  Partial<Pick<Source, "fetched" | "directory">>;
type Address = FileAddress | { readonly url: string } | { readonly literal: string };
interface FileAddress {
  readonly fetched: Fetched;
  readonly path: string;
  readonly isEncrypted?: boolean;
  readonly isOptional?: boolean;
}

export const HELM_SECRETS_NOTE = "helm-secrets was not run. Ciphertext and references stand in for secret values.";
/** `secrets://[BACKEND!][?]FILE`, where `?` makes the file optional, or `secrets+age-import://KEY?FILE` and the like. */
const HELM_SECRETS =
  /^(?:secrets:\/\/|secrets\+(?:age|gpg)-import(?:-kubernetes)?:\/\/[^?]*\?)(?:\w+!)?(\??)(?!\w+:\/\/)(.*)$/s;

/** JSON is YAML, except that go-yaml refuses these characters, or takes them for line breaks. */
const NEEDS_ESCAPE = /[\x7F-\x9F\u2028\u2029\uFEFF\uFFFE\uFFFF]/g;

/** Records every file that it can before it throws the first fault. */
export async function resolveValues(context: Context): Promise<Values> {
  const { helm = {} } = context.spec;
  const faults: Fault[] = [];
  const attempt = <T>(work: Promise<T>): Promise<T | undefined> =>
    work.catch((error: unknown) => void faults.push(asFault(error)));

  const layers = await valueFilesOf(context, attempt);
  const fileParameters = new Map<string, Input>();
  for (const { name = "", path = "" } of helm.fileParameters ?? []) {
    const file = await attempt(addressOf(path, context).then((address) => read(address, context)));
    if (file) fileParameters.set(name, file);
  }
  if (faults[0]) throw faults[0];
  return { layers: [...layers, ...inlineValues(helm)], fileParameters };
}

/** For a chart that could not be fetched: an edit to its values here still affects the Application. */
export async function noteReferencedValues({ request, spec, reads }: Omit<Context, "variables">): Promise<void> {
  const variables = buildEnvironment(request, spec, spec.targetRevision ?? "");
  await resolveValues({ request, spec, reads, variables }).catch(asFault);
}

async function valueFilesOf(
  context: Context,
  attempt: <T>(work: Promise<T>) => Promise<T | undefined>,
): Promise<Input[]> {
  const { valueFiles = [], ignoreMissingValueFiles } = context.spec.helm ?? {};
  const hasGlobs = isAtLeast(context.request.settings.version, "3.4");
  const addresses: (Address | undefined)[] = [];
  for (const entry of valueFiles) addresses.push(await attempt(addressOf(entry, context)));
  const isPattern = (address: Address): boolean =>
    hasGlobs && "path" in address && !address.isEncrypted && isGlob(address.path);
  const explicit = addresses.filter((address) => address !== undefined).filter((address) => !isPattern(address));

  const chosen: Address[] = [];
  for (const [index, address] of addresses.entries()) {
    if (!address) continue;
    if ("path" in address && address.fetched.local === "side")
      context.reads.watched.push([searchedPathOf(address.path)]);
    const found = existing(address, isPattern(address));
    if (found.length === 0 && "path" in address && address.isOptional) continue;
    if (found.length === 0 && ignoreMissingValueFiles) context.reads.skippedValueFiles.push(valueFiles[index] ?? "");
    // A missing file is kept, to be refused when it is read.
    else if (found.length === 0 || !isPattern(address)) chosen.push(address);
    else chosen.push(...found.filter((match) => !explicit.some((other) => isSame(match, other))));
  }

  const files: Input[] = [];
  for (const [index, address] of chosen.entries()) {
    if (hasGlobs && chosen.findIndex((other) => isSame(address, other)) < index) continue;
    const file = await attempt(read(address, context));
    if (file) files.push(file);
    if (file?.fetched) context.reads.valueFiles.push({ fetched: file.fetched, path: file.path });
  }
  return files;
}

function existing(address: Address, isPattern: boolean): Address[] {
  if (!("path" in address)) return [address];
  const { fetched, path } = address;
  if (isPattern) return expandGlob(fetched, path).map((match) => ({ fetched, path: match }));
  const isInMissingSubmodule = [...(fetched.missingSubmodules?.keys() ?? [])].some((each) =>
    path.startsWith(`${each}/`),
  );
  return fetched.snapshot.resolve(path) || isInMissingSubmodule ? [address] : [];
}

function isSame(a: Address, b: Address): boolean {
  if (!("path" in a && "path" in b)) return "url" in a && "url" in b && a.url === b.url;
  return a.path === b.path && a.fetched.snapshot === b.fetched.snapshot;
}

async function addressOf(entry: string, context: Context): Promise<Address> {
  const { request, variables, fetched, directory = "" } = context;
  const ref = refNameIn(entry, request);
  const text = substitute(entry.slice(ref?.length ?? 0), variables);
  const scheme = /^[a-z][a-z\d+.-]*(?=:)/i.exec(text)?.[0].toLowerCase();
  if (scheme) {
    checkScheme(scheme, text, context);
    return /^https?$/.test(scheme) ? { url: text } : helmSecretsAddress(text, context);
  }
  const root = ref ? await fetchRef(ref, request) : fetched;
  const path = joinFromRoot(ref ? "" : directory, text);
  if (!root || path === undefined) throw new RefusedError(`file '${text}' resolved to outside repository root`);
  return { fetched: root, path };
}

/** Any scheme but HTTP's is a downloader plugin's, such as helm-secrets. */
function checkScheme(scheme: string, url: string, { request, reads, fetched, directory = "" }: Context): void {
  const isForPlugin = !/^https?$/.test(scheme);
  // The plugin may read a file of this repository: `secrets://FILE`, or `secrets+age-import://KEY?FILE`.
  const path = isForPlugin ? joinFromRoot(directory, url.replace(/^[^?]*\?|^[^:]*:(?:\/\/)?/, "")) : undefined;
  if (fetched && path) reads.inputs.push(follow(fetched, path).inputs);

  const allowed = (request.settings.values[VALUES_FILE_SCHEMES] ?? DEFAULT_SCHEMES).toLowerCase().split(",");
  if (!allowed.some((each) => each.trim() === scheme)) {
    const need = { key: VALUES_FILE_SCHEMES, value: scheme };
    reads.neededSettings.push(need);
    throw needing(need, new RefusedError(`the URL scheme '${scheme}' is not allowed`));
  }
}

function helmSecretsAddress(url: string, { reads, fetched, directory = "" }: Context): Address {
  reads.standIns.add(HELM_SECRETS_NOTE);
  if (url.startsWith("secrets+literal://")) return { literal: url.replace(/^[^/]*\/\/(?:\w+!)?/, "") };
  const [, optional, file] = HELM_SECRETS.exec(url) ?? [];
  // To helm-secrets, an absolute path is a file of Argo CD's container.
  if (fetched && file !== undefined && !file.startsWith("/")) {
    const path = joinFromRoot(directory, file);
    if (path === undefined) throw new RefusedError(`file '${file}' resolved to outside repository root`);
    return { fetched, path, isEncrypted: true, isOptional: optional === "?" };
  }
  throw new NotEvaluatedError(`a value file with the scheme ${url.split(":")[0]} needs a downloader plugin for Helm`, {
    reason: "plugin",
    remedy:
      "wetdiff runs none. Leave the Application out with exclude.applications in the target branch's .wetdiff.yaml.",
  });
}

async function read(address: Address, { request, reads }: Context): Promise<Input> {
  if ("literal" in address) return inputFrom("secrets+literal", address.literal);
  if ("url" in address) {
    const download = inputFrom(
      address.url.replace(/\/\/[^/]*@|\?.*/g, ""),
      await request.sources.download(address.url),
    );
    reads.inputs.push([download]);
    return download;
  }
  const { entry, file, inputs } = follow(address.fetched, address.path);
  reads.inputs.push(inputs);
  if (file) return address.isEncrypted ? asIfDecrypted(file) : file;
  const absence = isGlob(address.path) ? "matched no files" : "does not exist";
  throw certain(new RefusedError(`values file ${address.path || "."} ${entry ? "is a directory" : absence}`));
}

/** `valuesObject` replaces `values`. */
function inlineValues({ values, valuesObject }: HelmOptions): Input[] {
  if (valuesObject === undefined) return values ? [inputFrom("helm.values", values)] : [];
  return [valuesInput("helm.valuesObject", valuesObject)];
}

/** Parsed values as a file that Helm can read. */
export function valuesInput(name: string, values: unknown): Input {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return inputFrom(name, toJsonText(values).replace(NEEDS_ESCAPE, escape));
}
