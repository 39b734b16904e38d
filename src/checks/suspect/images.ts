import { containersOf } from "../../kubernetes/pod-spec.ts";
import type { Resource } from "../../model/fleet.ts";
import { describe } from "../../queries/describe.ts";
import { scalarsIn } from "../../support/fields.ts";
import { type FieldPath, stringAt } from "../../support/json.ts";
import { isCustom } from "../../sync/submissions.ts";
import type { Hazard } from "../hazards.ts";
import { sentences } from "../sentences.ts";

// The grammar of an image reference, which the kubelet applies and the API server does not.
const REGISTRY = String.raw`(?:[a-zA-Z\d][a-zA-Z\d.-]*|\[[a-fA-F\d:]+\])(?::\d+)?`;
const COMPONENT = String.raw`[a-z\d]+(?:(?:[._]|__|-+)[a-z\d]+)*`;
const DIGEST = String.raw`sha256:[a-f\d]{64}|sha384:[a-f\d]{96}|sha512:[a-f\d]{128}`;
const REFERENCE = new RegExp(
  String.raw`^(?<name>(?:${REGISTRY}/)?${COMPONENT}(?:/${COMPONENT})*)(?::(?<tag>\w[\w.-]{0,127}))?(?:@(?<digest>${DIGEST}))?$`,
);
/** Something else fills these in: a workflow engine, a secret plugin, or an OpenShift image trigger. */
const FILLED_IN_LATER = /\{\{|\$[({]|<path:|^\s*$/;
/** An unquoted tag that was read as a number, which `invalid-object` reports. */
export const NUMBER_AS_TAG = /:\d(\.\d+)?e\+\d+$/;
const CONTAINER_FIELDS = new Set<unknown>(["containers", "initContainers", "container", "script", "steps", "sidecars"]);

export function invalidImagesOf(resource: Resource): Hazard[] {
  return imagesOf(resource)
    .filter(({ image }) => !REFERENCE.test(image) && !FILLED_IN_LATER.test(image) && !NUMBER_AS_TAG.test(image))
    .map(({ path, image }) => {
      const hasNoTag = /:(<nil>|<no value>|%!s\(<nil>\))?$/.test(image);
      const fault = hasNoTag ? "whose tag is empty" : "which is no valid image reference";
      const message = sentences(
        `${describe(resource)} runs "${image}", ${fault}, so no node can pull it`,
        hasNoTag ? "Set the tag" : "Write it as registry/name:tag, with the name in lower case",
      );
      return { key: image, path, message };
    });
}

/** Images that had a version or a digest, and now follow `latest`. */
export function unpinnedImages(earlier: Resource, resource: Resource): Hazard[] {
  const parsed = (each: Resource): { path: FieldPath; image: string; name?: string; isPinned: boolean }[] =>
    imagesOf(each).map((found) => {
      const { name, tag = "latest", digest } = REFERENCE.exec(found.image)?.groups ?? {};
      return { ...found, name, isPinned: tag !== "latest" || digest !== undefined };
    });
  const floating = parsed(resource).filter(({ name, isPinned }) => name && !isPinned);
  return floating.flatMap(({ path, image, name }) => {
    const before = parsed(earlier).filter((old) => old.name === name);
    if (!before[0] || before.some(({ isPinned }) => !isPinned)) return [];
    const message = sentences(
      `${describe(resource)} ran ${before[0].image}, and now runs ${image}, so each node may pull another latest`,
      "Name a version",
    );
    return [{ key: image, path, message }];
  });
}

/** Of its pods, and of the containers that a custom resource describes. */
function imagesOf(resource: Resource): { path: FieldPath; image: string }[] {
  const { object } = resource;
  const isOfContainer = (path: FieldPath): boolean =>
    path.at(-1) === "image" && CONTAINER_FIELDS.has(path.at(typeof path.at(-2) === "number" ? -3 : -2));
  // A policy's containers are patterns, such as `image: "*:latest"`.
  const paths =
    isCustom(resource) && !/Polic(y|ies)$/.test(resource.kind)
      ? scalarsIn(object.spec, ["spec"]).flatMap(({ path }) => (isOfContainer(path) ? [path] : []))
      : containersOf(object).map(({ path }) => [...path, "image"]);
  return paths.flatMap((path) => {
    const image = stringAt(object, ...path);
    return image === undefined ? [] : [{ path, image }];
  });
}
