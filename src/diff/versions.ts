import { podTemplateOf } from "../kubernetes/pod-spec.ts";
import type { VersionMove } from "../model/application-change.ts";
import type { ApplicationSource } from "../model/argocd.ts";
import { type JsonObject, listAt, stringAt, valueAt } from "../support/json.ts";
import type { FieldEdit } from "./fields.ts";
import { APP_VERSION_LABEL, CHART_LABELS } from "./noise.ts";

const IMAGE_KEY = /^image(?:Name)?$|[a-z]Image$/;
const IMAGE = /^([^\s@]+?)(?::([\w][\w.-]*))?(@\w+:[\da-f]+)?$/;
const CHART_LABEL = /^(.+?)-(v?\d+\.\d+.*)$/;

/** The images, charts and pinned revisions that these edits of an object move. */
export function versionMoves(edits: readonly FieldEdit[], object: JsonObject): VersionMove[] {
  const moves = edits.flatMap((edit) => movesOf(edit, object));
  return [...new Map(moves.map((move) => [JSON.stringify(move), move])).values()];
}

/** The images that a new workload runs. */
export function newImages(object: JsonObject): VersionMove[] {
  const spec = podTemplateOf(object)?.template.spec;
  const images = [...listAt(spec, "initContainers"), ...listAt(spec, "containers")].map((item) =>
    stringAt(item, "image"),
  );
  return [...new Set(images)].flatMap((image) => {
    const parsed = parseImage(image);
    return parsed ? [{ type: "image" as const, name: parsed.name, from: "", to: parsed.version }] : [];
  });
}

/** The chart version or revision that an Application's source is pinned to. */
export function pinOf({ chart, repoURL, targetRevision = "" }: ApplicationSource): VersionMove[] {
  return sourceMove({ chart, repoURL }, "", targetRevision);
}

function movesOf({ before, after, key = "" }: FieldEdit, object: JsonObject): VersionMove[] {
  const [from, to] = [before?.value, after?.value];
  if (!after || typeof from !== "string" || typeof to !== "string") return [];
  const parent = valueAt(object, ...after.path.slice(0, -1));
  const isLabel = after.path.length === 3 && after.path[1] === "labels";
  if (IMAGE_KEY.test(key)) return imageMove(from, to);
  if (isLabel && CHART_LABELS.has(key)) return chartMove(from, to);
  if (isLabel && key === APP_VERSION_LABEL) {
    const name = stringAt(parent, "app.kubernetes.io/name") ?? "";
    return [{ type: "app", name, from, to }];
  }
  if (key === "targetRevision") return sourceMove(parent, from, to);
  const repository = key === "tag" ? stringAt(parent, "repository") : undefined;
  return repository ? [{ type: "image", name: repository, from, to }] : [];
}

function imageMove(from: string, to: string): VersionMove[] {
  const [was, is] = [parseImage(from), parseImage(to)];
  if (!was || !is) return [];
  return [{ type: "image", name: is.name, from: was.name === is.name ? was.version : from, to: is.version }];
}

function parseImage(image = ""): { name: string; version: string } | undefined {
  const [, name, tag, digest = ""] = (image.length < 1000 && IMAGE.exec(image)) || [];
  // An empty tag makes an invalid reference, not `latest`.
  return name && !/:[^/]*$/.test(name) ? { name, version: (tag ?? (digest ? "" : "latest")) + digest } : undefined;
}

function chartMove(before: string, after: string): VersionMove[] {
  const from = CHART_LABEL.exec(before)?.[2];
  const [, name, to] = CHART_LABEL.exec(after) ?? [];
  return name && from && to && from !== to ? [{ type: "chart", name, from, to }] : [];
}

function sourceMove(source: unknown, from: string, to: string): VersionMove[] {
  const [chart, url] = [stringAt(source, "chart"), stringAt(source, "repoURL")];
  if (chart) return [{ type: "chart", name: chart, from, to }];
  return url ? [{ type: "revision", name: url.replace(/^\w+:\/\/(?:[^/@]*@)?|\.git$/g, ""), from, to }] : [];
}
