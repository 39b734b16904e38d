import { RefusedError } from "../../support/errors.ts";
import { isTurnOver, nextTurn } from "../../support/in-turns.ts";
import type { JsonObject } from "../../support/json.ts";
import type { ToolObject } from "../contract.ts";
import { parsing, refusalIn, shorten } from "../faults.ts";
import type { Input } from "../inputs.ts";
import type { ProgramResult } from "../run/program.ts";
import { documentsOf, objectsInDocument, parsingOutput } from "../task.ts";
import type { Chart } from "./chart.ts";
import type { CrdPlaceholders } from "./crd-files.ts";
import { pathOf } from "./flags.ts";

const SOURCE_COMMENT = /^# Source: (.*)$/m;
/** Helm puts that comment first, so a large CRD need not be searched to its end. */
const LONGEST_HEADER = 4096;
/** A template as Helm names it, perhaps with a line. */
const TEMPLATE_NAME = /(?<![^\s:("'])([^\s:("']+\/templates\/[^\s:)"']+)(?::(\d+))?/g;

/** The objects that Helm printed, each with the template that made it. */
export async function objectsInHelmOutput(
  output: ProgramResult,
  { chart, only, restore }: { chart: Chart; only: RegExp | undefined } & Pick<CrdPlaceholders, "restore">,
): Promise<ToolObject[]> {
  const objects: ToolObject[] = [];
  let file: Input | undefined;
  for (const document of parsingOutput("helm", () => documentsOf(output).flatMap(restore))) {
    // The later documents of a file in crds/ have no comment of their own.
    const name = SOURCE_COMMENT.exec(document.text.slice(0, LONGEST_HEADER))?.[1];
    if (name !== undefined) file = fileNamed(name, chart);
    while (isTurnOver()) await nextTurn();
    const parse = (): JsonObject[] => parsingOutput("helm", () => objectsInDocument(document, only));
    for (const object of file ? parsing(file, parse) : parse()) objects.push({ object, file: file?.path });
  }
  return objects;
}

/** Helm's error, located in the file that it names. */
export function helmRefusal(stderr: string, chart: Chart, valueFiles: readonly Input[]): RefusedError {
  const text = stderr.slice(Math.max(0, stderr.search(/^Error: /m))).replace(/^Error: |Use --debug flag[^]*/g, "");
  const yamlLine = Number(/yaml: line (\d+)/.exec(text)?.[1]) || undefined;
  const valueFile = valueFiles.find((file) => text.includes(pathOf(file)));
  if (valueFile) return refusalIn(valueFile, shorten(text.split(`${pathOf(valueFile)}: `).at(-1) ?? ""), yamlLine);

  // Of templates that include one another, the last named is where it went wrong.
  const named = [...text.matchAll(TEMPLATE_NAME)].map(([, name = "", line]) => ({
    name,
    line,
    file: fileNamed(name, chart),
  }));
  const template = named.findLast(({ file, line }) => file && line) ?? named.find(({ file }) => file);
  if (template?.file) {
    const isOwnLine = template.line !== undefined && template.file.path.includes("templates/");
    return refusalIn(template.file, shorten(text), isOwnLine ? Number(template.line) : undefined);
  }
  const unloadable = /subchart/.test(text) ? undefined : /cannot load (\S+):/.exec(text)?.[1];
  const file = chart.files.get(unloadable ?? (/^validation: |^chart requires/.test(text) ? "Chart.yaml" : ""));
  return file ? refusalIn(file, shorten(text), yamlLine) : new RefusedError(shorten(text));
}

/**
 * The file for a name in Helm's output, which uses chart names or aliases. For a file in an archive or a remote chart,
 * it is the archive or the Chart.yaml that brought it in.
 */
function fileNamed(name: string, chart: Chart): Input | undefined {
  const path = name.slice(name.indexOf("/") + 1);
  const [, subname] = /^charts\/([^/]+)\//.exec(path) ?? [];
  if (subname === undefined) return chart.files.get(path);
  const realName = chart.dependencies.find(({ alias }) => alias === subname)?.name ?? subname;
  const sub = chart.subcharts.find((each) => each.chart.name === realName);
  const file = sub && fileNamed(path.slice("charts/".length), sub.chart);
  return file?.fetched?.snapshot === chart.files.get("Chart.yaml")?.fetched?.snapshot ? file : sub?.packedIn;
}
