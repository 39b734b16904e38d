import type { Verification, VerifiedApplication } from "../model/verification.ts";
import { groupBy } from "../support/memo.ts";
import { counted, listed } from "../support/wording.ts";

/** How many Applications match, and then the others, grouped by what to change. */
export function verificationLines({ applications, notes, findings }: Verification): string[] {
  const others = applications.filter(({ status }) => status !== "matches");
  const total = counted(applications.length, "Application");
  return [
    `${(applications.length - others.length).toLocaleString("en")} of ${total} ${applications.length === 1 ? "matches" : "match"} your Argo CD.`,
    ...notes,
    ...[...groupBy(others, ({ message = "" }) => message)].flatMap(([message, own]) => [
      "",
      message,
      ...own.map(applicationLine),
    ]),
    ...(findings.length > 0 && others.length > 0
      ? ["", "Some sets or roots were not fully evaluated. `wetdiff apps` lists them."]
      : []),
  ];
}

function applicationLine({ name, fields = [], missingObjects = [], extraObjects = [] }: VerifiedApplication): string {
  const parts = [
    fields.length > 0 && `at ${listed(fields)}`,
    missingObjects.length > 0 && `only Argo CD has ${listed(missingObjects)}`,
    extraObjects.length > 0 && `only wetdiff has ${listed(extraObjects)}`,
  ].filter(Boolean);
  return `  ${name}${parts.length > 0 ? ": " : ""}${parts.join("; ")}`;
}
