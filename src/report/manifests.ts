import { dumpYaml } from "../kubernetes/yaml/index.ts";
import type { Finding } from "../model/finding.ts";
import type { Rendering } from "../model/listing.ts";
import type { JsonObject } from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import { mergeFindings } from "./findings.ts";
import { fenced } from "./markdown/inline.ts";
import { printable } from "./printable.ts";

const texts = new WeakMap<JsonObject, string>();

/** One YAML stream, with a comment that names each object's Application. */
export function renderManifests({ applications }: Rendering, { markdown }: { markdown: boolean }): string {
  const documents = applications.flatMap(({ instance, name, environment, objects }) => {
    const comment = printable(`# ${instance}/${name} (${environment})`.replaceAll("\n", " "));
    return objects.map((object) => `---\n${comment}\n${manifestText(object)}`);
  });
  return markdown ? fenced(documents.join(""), "yaml") : documents.join("");
}

/** Written once, however many Applications render the object. */
export function manifestText(object: JsonObject): string {
  return memoize(texts, object, () => dumpYaml(object));
}

/** A `file:line: severity: rule: message` line for each finding, to say why a listing or a render is incomplete. */
export function renderFindingLines({ findings }: { readonly findings: readonly Finding[] }): string {
  const lines = mergeFindings(findings).map(({ finding: { file, line, severity, rule, message }, applications }) => {
    const names =
      applications.length > 3
        ? `${applications.slice(0, 3).join(", ")} and ${applications.length - 3} more`
        : applications.join(", ");
    return `${file}:${line}: ${severity}: ${rule}: ${names && `${names}: `}${message}\n`;
  });
  return printable(lines.join(""));
}
