import { parseQuantity } from "../../kubernetes/quantity.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import type { Resource } from "../../model/fleet.ts";
import { describe } from "../../queries/describe.ts";
import { fieldsAt, scalarsIn } from "../../support/fields.ts";
import { isEqual, listAt, stringAt, valueAt } from "../../support/json.ts";
import { optionsOf } from "../../sync/options.ts";
import { isCustom } from "../../sync/submissions.ts";
import { type Hazard, type TouchedApp, warnOf } from "../hazards.ts";
import type { Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";
import { stablePath } from "./wording.ts";

/** The fields of a generate rule that Kyverno lets nobody edit. */
const FIXED_IN_GENERATE_RULE = [
  ...["match", "exclude", "preconditions"].map((field) => [field]),
  ...["apiVersion", "kind", "namespace", "name", "clone", "cloneList"].map((field) => ["generate", field]),
];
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

function editedGenerateRules(earlier: Resource, resource: Resource): Hazard[] {
  if (resource.group !== "kyverno.io") return [];
  return fieldsAt(resource.object, "spec.rules.*").flatMap(({ path, value: rule }) => {
    const name = stringAt(rule, "name");
    const old = listAt(earlier.object, "spec", "rules").find((each) => stringAt(each, "name") === name);
    if (!valueAt(old, "generate") || !valueAt(rule, "generate")) return [];
    const edited = FIXED_IN_GENERATE_RULE.find((field) => !isEqual(valueAt(old, ...field), valueAt(rule, ...field)));
    if (!edited) return [];
    const message = sentences(
      `Kyverno will refuse the edit to ${describe(resource)}: ${formatPath(edited)} of the generate rule ${name} cannot change`,
      "Give the policy a new name, so that it is created anew",
    );
    return [{ key: `generate ${name}`, path: [...path, ...edited], message }];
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
