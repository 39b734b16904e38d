import { posix } from "node:path";
import { RefusedError } from "../../support/errors.ts";
import { KUSTOMIZATION_NAMES } from "../../support/kustomization-names.ts";
import { childOf } from "../../support/paths.ts";
import { refusalIn, shorten } from "../faults.ts";
import type { Input } from "../inputs.ts";
import { type KustomizeGraph, MOUNT } from "./graph.ts";

/** Kustomize wraps an error once for each folder on the way to it, with its failed try to read that as a file. */
const WRAPPING = /^[^]*(?:recursed (?:accumulation of|merging from) path|couldn't make target for path) '([^']*)': /;
const NOISE =
  /accumulating (?:resources|components): |accumulation err='|(?:': )?must build at directory[^]*|: unable to run: [^]*/g;
const CONFIGURATION = / with config: `[^]*`: /;
/** Where kustomize goes on to quote a patch, a generator's literals, an object or, with `debug`, all that Helm printed. */
const QUOTATION =
  /(\[patch: |literal sources|invalid literal source|unable to parse SM or JSON patch from \[(?!path)|in object |\nHelm template:)[^]*/;

/** Kustomize's innermost error, located in the file that it names or else in the nearest kustomization. */
export function kustomizeRefusal(stderr: string, graph: KustomizeGraph, directory: string): RefusedError {
  const whole = stderr.slice(Math.max(0, stderr.search(/^Error: /m))).replace(/^Error: /, "");
  const folder = WRAPPING.exec(whole)?.[1]?.replaceAll("\\", "/") ?? childOf(MOUNT, directory);
  const text = whole.replace(WRAPPING, "").replace(CONFIGURATION, ": ").replace(NOISE, "").replace(QUOTATION, "$1…");
  const message = shorten(text.replaceAll(`${MOUNT}/`, "").replaceAll(MOUNT, "."));
  const names = [...text.matchAll(/in File: ([^\s']+)|(?:from|path:?) ['"]([^'"]+)['"]/g)].map(
    (match) => match[1] ?? match[2] ?? "",
  );
  const named = names.map((name) => originalAt(posix.join(folder, name), graph)).find(Boolean);
  const file = named ?? KUSTOMIZATION_NAMES.map((name) => originalAt(posix.join(folder, name), graph)).find(Boolean);
  const line = named && Number(/yaml: line (\d+)/.exec(text)?.[1]);
  return file ? refusalIn(file, message, line || undefined) : new RefusedError(message);
}

/** The repository's file behind a path in the layout, which may hold a rewritten copy. */
function originalAt(path: string, graph: KustomizeGraph): Input | undefined {
  const laid = graph.layout().get(path);
  return laid && (laid.fetched ? laid : graph.inputs.flat().find((input) => input.path === laid.path));
}
