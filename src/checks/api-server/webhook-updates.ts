import { parseQuantity } from "../../kubernetes/quantity.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import type { Resource } from "../../model/fleet.ts";
import { describe } from "../../queries/describe.ts";
import { fieldsAt, type FoundField, scalarsIn } from "../../support/fields.ts";
import { isEqual, type JsonObject, objectAt, stringAt, valueAt } from "../../support/json.ts";
import { optionsOf } from "../../sync/options.ts";
import { isCustom } from "../../sync/submissions.ts";
import { type Hazard, type TouchedApp, warnOf } from "../hazards.ts";
import type { Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";
import { stablePath } from "./wording.ts";

/** The fields of `generate` that do not say which object a rule makes. */
const NOT_OF_TARGET = new Set(["synchronize", "data", "foreach", "orphanDownstreamOnPolicyDelete", "generateExisting"]);
/** Where operators keep the size of the volumes that they claim. */
const VOLUME_SIZE = /(storage|volume|persistence)\.(size|capacity)$|\.requests\.storage$/i;

/** Edits to a live custom resource that its operator refuses. */
export function refusedByOperators({ head, touched }: TouchedApp): Observation[] {
  return touched.flatMap(({ resource, earlier }) => {
    if (!earlier || !isCustom(resource) || resource.hooks.length > 0) return [];
    const { force, method } = optionsOf(head, resource, earlier);
    if (force && method === "replace") return [];
    const hazards = [...editedGenerateRules(earlier, resource), ...shrunkVolumes(earlier, resource)];
    return hazards.map((hazard) => warnOf("immutable-field", head, resource, hazard));
  });
}

// Mirrors Kyverno v1.19.0: pkg/validation/policy/generate.go.
function editedGenerateRules(earlier: Resource, resource: Resource): Hazard[] {
  if (resource.group !== "kyverno.io") return [];
  const [before = [], after = []] = [earlier, resource].map(({ object }) =>
    fieldsAt(object, "spec.rules.*").filter(({ value }) => valueAt(value, "generate")),
  );
  const targetOf = ({ value }: FoundField): JsonObject =>
    Object.fromEntries(Object.entries(objectAt(value, "generate")).filter(([field]) => !NOT_OF_TARGET.has(field)));
  // Once a target changes or goes, Kyverno only warns that the old objects stay, and checks no further.
  if (!before.every((old) => after.some((rule) => isEqual(targetOf(old), targetOf(rule))))) return [];

  const isSynchronized = before.some(({ value }) => valueAt(value, "generate", "synchronize") === true);
  const fixedFieldsOf = ({ value }: FoundField): JsonObject => {
    const { generate: _, match = null, ...others } = objectAt(value);
    return { skipBackgroundRequests: true, ...others, match: isSynchronized ? match : null };
  };
  return before.flatMap((old) => {
    const name = stringAt(old.value, "name");
    const rule =
      after.find(({ value }) => stringAt(value, "name") === name) ??
      after.find((each) => isEqual(targetOf(each), targetOf(old)));
    const [was, is] = [fixedFieldsOf(old), rule && fixedFieldsOf(rule)];
    const edited = Object.keys({ ...was, ...is }).find((field) => !isEqual(was[field], is?.[field]));
    if (!rule || !edited) return [];
    const message = sentences(
      `Kyverno will refuse the edit to ${describe(resource)}: ${edited} of the generate rule ${name} cannot change`,
      "Give the policy a new name, so that it is created anew",
    );
    return [{ key: `generate ${name}`, path: [...rule.path, edited], message }];
  });
}

function shrunkVolumes(earlier: Resource, resource: Resource): Hazard[] {
  const sizesOf = ({ object }: Resource): { key: string; path: Hazard["path"]; size: string }[] =>
    scalarsIn(object.spec, ["spec"]).flatMap(({ path, value: size }) =>
      typeof size === "string" && VOLUME_SIZE.test(path.join("."))
        ? [{ key: stablePath(object, path), path, size }]
        : [],
    );
  // These make a new claim for each run.
  if (/^(argoproj\.io|(\w+\.)?tekton\.dev)$/.test(resource.group)) return [];
  const before = new Map(sizesOf(earlier).map(({ key, size }) => [key, size]));
  return sizesOf(resource).flatMap(({ key, path, size }) => {
    const [old, current] = [before.get(key), size].map(parseQuantity);
    if (!old || !current || current >= old) return [];
    const message = sentences(
      `${formatPath(path)} of ${describe(resource)} goes from ${before.get(key)} to ${size}, but a volume cannot shrink`,
      "Keep the size, or move the data to a new one",
    );
    return [{ key, path, message }];
  });
}
