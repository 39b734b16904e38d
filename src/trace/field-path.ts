import { type FieldPath, isObject, type Json, stringAt } from "../support/json.ts";

/**
 * Finds a field by the path that a user typed, such as `spec.containers[web].image`, `containers[0]` or
 * `labels["app.kubernetes.io/name"]`. A key with dots needs no quotes, since the object tells where it ends.
 */
export function findField(value: Json | undefined, typed: string): FieldPath | undefined {
  if (value === undefined) return undefined;
  const text = typed.replace(/^\./, "");
  if (text === "") return [];
  for (const [step, child, names] of stepsInto(value)) {
    const spellings = names.flatMap((name) => [
      name,
      `[${name}]`,
      `["${name}"]`,
      `['${name}']`,
      `[name=${name}]`,
      `"${name}"`,
    ]);
    for (const spelling of spellings.filter((each) => text.startsWith(each))) {
      const rest = text.slice(spelling.length);
      const below = /^(?:[.[]|$)/.test(rest) ? findField(child, rest) : undefined;
      if (below) return [step, ...below];
    }
  }
  return undefined;
}

/** Each child, with the names by which a path may call it: a list's item goes by its index or its `name`. */
function stepsInto(value: Json): [step: string | number, child: Json | undefined, names: string[]][] {
  if (Array.isArray(value))
    return value.map((item, index) => [index, item, [String(index), ...[stringAt(item, "name") ?? []].flat()]]);
  return isObject(value) ? Object.entries(value).map(([key, child]) => [key, child, [key]]) : [];
}
