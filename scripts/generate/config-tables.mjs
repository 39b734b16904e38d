import { table } from "./table.mjs";

/** A table of the top-level keys, then one for each map below them whose keys are described. */
export function configTables(schema) {
  const seen = new Set();
  function sections(keys, place) {
    const entries = Object.entries(keys);
    // `clusters` stands at the top level and in each instance, and is told once.
    const signature = JSON.stringify(keys);
    if (seen.has(signature) || !entries.some(([, { type }]) => type.description)) return [];
    seen.add(signature);
    const rows = entries.map(([name, { type, required }]) => [
      `\`${name}\``,
      typeOf(type) + (required ? ", required" : ""),
      type.description ?? "",
    ]);
    return [
      `### ${place ? `\`${place}\`` : "Top level"}\n\n${table(["Key", "Type", "Meaning"], rows)}`,
      ...entries.flatMap(([name, { type }]) => sections(keysOf(type), place ? `${place}.${name}` : name)),
    ];
  }
  return sections(keysOf(schema), "").join("\n\n");
}

/** The keys of the maps that a value is or holds, with those of a union's alternatives joined. */
function keysOf(type) {
  const inner = type.items ?? (type.properties ? undefined : type.additionalProperties);
  if (typeof inner === "object") return keysOf(inner);
  const keys = {};
  for (const choice of type.anyOf ?? type.oneOf ?? []) {
    for (const [name, key] of Object.entries(keysOf(choice))) {
      keys[name] = keys[name]
        ? {
            ...key,
            type: { ...key.type, anyOf: [keys[name].type, key.type], description: keys[name].type.description },
          }
        : key;
    }
  }
  for (const [name, property] of Object.entries(type.properties ?? {}))
    keys[name] = { type: property, required: type.required?.includes(name) };
  return keys;
}

function typeOf(type) {
  const choices = type.anyOf ?? type.oneOf;
  if (choices) return [...new Set(choices.flatMap((choice) => typeOf(choice).split(" or ")))].join(" or ");
  if (type.const !== undefined) return `\`${type.const}\``;
  if (type.type === "array") return type.items.type === "string" ? "list of strings" : "list";
  return type.type === "object" ? "map" : type.type;
}
