import type { FieldExplanation, FieldSource, FileExplanation } from "../model/explanation.ts";
import { toJsonText } from "../support/json.ts";
import { groupBy } from "../support/memo.ts";
import { counted } from "../support/wording.ts";
import { columns } from "./plain.ts";

const ROLE_WORDS: Readonly<Record<FieldSource["role"], string>> = {
  sets: "sets it",
  likely: "probably sets it",
  overridden: "is overridden",
};

export function fieldExplanationLines({ object, field, value, sources }: FieldExplanation): string[] {
  const rows = sources.map(({ file, line, role }) => [`${file}:${line}`, ROLE_WORDS[role]]);
  return [
    `${object} ${field}: ${toJsonText(value)}`,
    ...(rows.length > 0 ? columns(rows, "  ") : ["  No file of this repository sets it."]),
  ];
}

export function fileExplanationLines({ file, applications, roots, findings }: FileExplanation): string[] {
  const verb = applications.length === 1 ? "reads" : "read";
  return [
    applications.length > 0
      ? `${counted(applications.length, "Application")} ${verb} ${file}.`
      : `No Application reads ${file}.`,
    ...[...groupBy(applications, ({ through }) => through)].flatMap(([through, own]) => [
      `  ${through}:`,
      ...columns(
        own.map(({ instance, name, environment }) => [`${instance}/${name}`, `[${environment}]`]),
        "    ",
      ),
    ]),
    ...roots.map(({ instance, path }) => `The root ${path} of ${instance} reads it.`),
    ...(findings.length > 0
      ? ["Some sets or roots were not fully evaluated, and may read it too. `wetdiff apps` lists them."]
      : []),
  ];
}
