import fs from "node:fs";
import path from "node:path";
import { ROOT } from "../paths.mjs";

/** dist/index.d.ts. The compiler's own declarations would import zod, which an installed wetdiff does not have. */
export function declarations() {
  const read = (name) => fs.readFileSync(path.join(ROOT, name), "utf8");
  const plan = JSON.parse(read("schemas/plan.schema.json"));
  return `${read("scripts/build/api.d.ts")}\nexport interface Plan ${typeOf(plan, "")}\n`;
}

function typeOf(schema, indent) {
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (["string", "number", "boolean"].includes(schema.type)) return schema.type;
  if (Array.isArray(schema.type)) return schema.type.map((type) => typeOf({ type }, indent)).join(" | ");
  if (schema.type === "array") return `Array<${typeOf(schema.items, indent)}>`;
  if (schema.propertyNames) return `Record<string, ${typeOf(schema.additionalProperties, indent)}>`;
  if (!schema.properties) throw new Error(`No type is known for the schema ${JSON.stringify(schema)}.`);
  const fields = Object.entries(schema.properties).map(
    ([name, field]) =>
      `${indent}  ${name}${schema.required?.includes(name) ? "" : "?"}: ${typeOf(field, `${indent}  `)};\n`,
  );
  return `{\n${fields.join("")}${indent}}`;
}
