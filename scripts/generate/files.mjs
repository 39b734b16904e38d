import fs from "node:fs";
import path from "node:path";
import * as prettier from "prettier";
import { parse } from "yaml";
import * as z from "zod/mini";
import { Config } from "../../src/config/schema.ts";
import { Plan } from "../../src/model/plan.ts";
import { schemaUrl } from "../../src/support/project.ts";
import { ROOT } from "../paths.mjs";
import { configTables } from "./config-tables.mjs";
import { limitsTable } from "./limits-table.mjs";
import { table } from "./table.mjs";

/** What each generated file should hold, by its path. */
export async function generatedFiles() {
  const config = jsonSchema("config", Config);
  const { inputs, outputs } = parse(read("action.yml"));
  const inputRows = Object.entries(inputs).map(([name, input]) => [
    `\`${name}\``,
    input.default ? `\`${input.default}\`` : "",
    input.description,
  ]);
  const outputRows = Object.entries(outputs).map(([name, { description }]) => [`\`${name}\``, description]);
  const pages = {
    "docs/action.md": {
      inputs: table(["Input", "Default", "Meaning"], inputRows),
      outputs: table(["Output", "Meaning"], outputRows),
      ...workflows(),
    },
    "docs/config.md": { keys: configTables(config) },
    "docs/limits.md": { limits: limitsTable(read) },
  };
  const files = {
    "schemas/config.schema.json": `${JSON.stringify(config, undefined, 2)}\n`,
    "schemas/plan.schema.json": `${JSON.stringify(jsonSchema("plan", Plan), undefined, 2)}\n`,
  };
  for (const [name, sections] of Object.entries(pages)) files[name] = await fillPage(name, sections);
  return files;
}

/** As input, so that a plan may gain fields without failing an older schema. */
function jsonSchema(name, type) {
  return {
    $id: schemaUrl(name),
    title: `wetdiff ${name}`,
    ...z.toJSONSchema(type, { target: "draft-7", io: "input" }),
  };
}

function workflows() {
  const names = fs.readdirSync(path.join(ROOT, "examples/workflows"));
  return Object.fromEntries(names.map((name) => [name, `\`\`\`yaml\n${read(`examples/workflows/${name}`)}\`\`\``]));
}

/** Replaces what stands between `<!-- generated: NAME -->` and `<!-- end -->`. */
async function fillPage(name, sections) {
  const text = read(name).replace(/(<!-- generated: (\S+) -->)[^]*?(<!-- end -->)/g, (_, start, section, end) => {
    if (!sections[section]) throw new Error(`${name} asks for "${section}", which nothing generates.`);
    return `${start}\n\n${sections[section]}\n\n${end}`;
  });
  const filepath = path.join(ROOT, name);
  return prettier.format(text, { ...(await prettier.resolveConfig(filepath)), filepath });
}

function read(name) {
  return fs.readFileSync(path.join(ROOT, name), "utf8");
}
