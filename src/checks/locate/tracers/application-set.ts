import type { Definition } from "../../../model/fleet.ts";
import { isObject, type JsonObject } from "../../../model/json.ts";
import { rank } from "../evidence.ts";
import { childOf, follow, lineageOf, nodesUnder, type OutlineNode } from "../outline/node.ts";
import { outlineObject } from "../outline/object.ts";
import { type Leads, spotAt, spotOfNode } from "../side.ts";
import { readSourceFile } from "../outline/file.ts";
import { referencesIn } from "./template-actions.ts";
import { type Input, inputsUnder, leadsTo, type Maker, type Question } from "./tracer.ts";

type Generated = NonNullable<Definition["generated"]>;

/** The template's field and the parameters that it reads; then the element, file or folder that made the Application. */
export async function* traceSet(question: Question & { maker: Maker }, generated: Generated): Leads {
  const { side, target, maker } = question;
  const spec = childOf(maker.outline, "spec");
  const generator = childOf(spec, "generators", generated.generator);
  const origins = [...(await parameterFiles(question, generated)), ...elementsOf(generator, generated.parameters)];

  if (target.parent) {
    const overrides = generator?.children.map((kind) => childOf(kind, "template")) ?? [];
    const written = findInTemplates([childOf(spec, "templatePatch"), ...overrides, childOf(spec, "template")], target);
    const values = generator ? nodesUnder(generator).filter(({ key }) => key === "values") : [];
    const inputs = [...origins, ...values.map((node): Input => ({ node }))].flatMap(({ node, file }) =>
      inputsUnder(node, file),
    );
    const code = written.map(({ node }) => node.value ?? "").join(" ");
    const parameters = code.includes("{{") ? rank(inputs, { target, references: parametersRead(code) }).strong : [];
    const isParameterAlone = /^"?\{\{[^}]*\}\}"?$/.test(code);
    yield* leadsTo(isParameterAlone ? [...parameters, ...written] : [...written, ...parameters], question);
  }

  for (const { file, node } of origins) yield file === undefined ? maker.trace(node) : spotOfNode(side, file, node);
  for (const folder of generated.files) {
    const first = side.fleet.snapshot.descendants(folder).find(({ kind }) => kind === "file");
    if (first && !side.change?.base.snapshot.entry(folder)) yield spotAt(side, first.path, 1);
  }
  if (generator) yield maker.trace(generator);
}

function findInTemplates(templates: readonly (OutlineNode | undefined)[], target: OutlineNode): Input[] {
  const found = templates.flatMap((template) => (template ? [follow(template, lineageOf(target))] : []));
  const exact = found.filter(({ isExact }) => isExact);
  return (exact.length ? exact : found.slice(-1)).flatMap(({ nodes }) => nodes.map((node) => ({ node })));
}

/** Go templates read `.a.b`, and the flat syntax `a.b`. */
function parametersRead(code: string): string[][] {
  return referencesIn(code.replace(/\{\{\s*(?=[\w.-]+\s*\}\})(?!\.)/g, "{{ ."));
}

/** The documents of the git generator's files; where one holds a list, the item that gave these parameters. */
async function parameterFiles({ side }: Question, { files, parameters }: Generated): Promise<Input[]> {
  const sources = await Promise.all(files.map((file) => readSourceFile(side.fleet.snapshot, file)));
  return sources.flatMap((source) => {
    const document = source?.documents[0];
    if (!source || !document) return [];
    const isList = typeof document.children[0]?.key === "number";
    const nodes = isList ? bestMatch(document.children, parameters) : [document];
    return nodes.map((node) => ({ file: source.path, node }));
  });
}

/** In each list generator at or under this one, the element that gave these parameters. */
function elementsOf(generator: OutlineNode | undefined, parameters: JsonObject): Input[] {
  const children = ["matrix", "merge"].flatMap((kind) => childOf(generator, kind, "generators")?.children ?? []);
  const elements = ["elements", "elementsYaml"].flatMap((key) => childOf(generator, "list", key)?.children ?? []);
  const own = bestMatch(elements, parameters).map((node) => ({ node }));
  return [...own, ...children.reverse().flatMap((child) => elementsOf(child, parameters))];
}

/** A merge may have overridden some of an element's fields, so it is the one that agrees most. */
function bestMatch(elements: readonly OutlineNode[], parameters: JsonObject): OutlineNode[] {
  const outline = outlineObject(parameters);
  let best: { element: OutlineNode; score: number } | undefined;
  for (const element of elements) {
    const fields = element.children.filter(({ key, value }) => value !== undefined && !isObject(parameters[key]));
    const agreeing = fields.filter(({ key, value }) => childOf(outline, key)?.value === value).length;
    const score = agreeing && agreeing + agreeing / fields.length;
    if (score > (best?.score ?? 0)) best = { element, score };
  }
  return best ? [best.element] : [];
}
