import { posix } from "node:path";
import type { PreparedSource } from "../../model/rendering.ts";
import { memoize } from "../../support/memo.ts";
import { editedInputs } from "../edited-inputs.ts";
import { rank, weighValue } from "../evidence.ts";
import { readSourceFile, type SourceFile } from "../outline/file.ts";
import { follow } from "../outline/follow.ts";
import { childOf, documentOf, itemName, lineageOf, type OutlineNode, pathOf } from "../outline/node.ts";
import { type Leads, spotAt } from "../side.ts";
import { type Action, controlsOver, referencesIn } from "./template-actions.ts";
import { type Input, inputsInFile, inputsUnder, isUnderReview, leadsTo, type SourceQuestion } from "./tracer.ts";

/** One layer's value, with the key that it sets. A list is replaced whole, so the key stops at one. */
interface Setting {
  readonly input: Input;
  readonly key: string;
}

const winners = new WeakMap<PreparedSource, Promise<Input[]>>();

/** The values that the template reads for the field, the template's own line, and then what switches it on. */
export async function* traceHelm(question: SourceQuestion): Leads {
  const { side, target, rendered, source, maker } = question;
  const template =
    source.fetched && rendered.file ? await readSourceFile(source.fetched.snapshot, rendered.file) : undefined;
  const written = template ? findInTemplate(template, target) : [];
  const controls = template ? written.flatMap(({ line }) => controlsOver(template.lines, line)) : [];
  const ownLines = template && isUnderReview(source) ? written.map((node) => ({ file: template.path, node })) : [];
  const isConstant = ({ node }: Input): boolean =>
    !node.literals && node.value !== undefined && node.value === target.value;
  yield* leadsTo(ownLines.filter(isConstant), question);

  const overriding = await memoize(winners, source, () => winningValues(question));
  const values = [...overriding, ...(await subchartDefaults(question))];
  const names = [maker?.definition.name ?? ""];
  const scopes = controls.filter(({ text }) => /^(?:with|range)\b/.test(text));
  const code = written.map(({ value = "" }) => value);
  // Inside `with` or `range`, the dot is what that action reads.
  const references = valuesRead([
    ...code,
    ...(code.some((text) => /[\s({]\.(?!Values)|\$\w/.test(text)) ? texts(scopes) : []),
  ]);
  const { strong, weak } = rank(values, { target, names, references });
  const holdsValue = ({ node }: Input): boolean => target.value === undefined || weighValue(node, target.value) > 0;
  const likely = ownLines.some(isConstant) ? [] : [...strong.filter(holdsValue), ...strong];
  yield* leadsTo([...likely, ...ownLines, ...weak.filter(holdsValue)], question);

  yield* leadsTo(rank(values, { target, names, references: valuesRead(texts(controls)) }).strong, question);
  // What overrides a switch may stand only on the other side.
  const edits = await editedInputs(side, question.preparation);
  const allRead = valuesRead([...code, ...texts(controls)]);
  yield* rank(edits.inputs, { target, names, references: allRead }).strong.map(({ spot }) => spot);
  if (template && isUnderReview(source)) for (const { line } of controls) yield spotAt(side, template.path, line);
}

/** The field's own line, or where an action writes a whole block, those actions. */
function findInTemplate({ documents }: SourceFile, target: OutlineNode): OutlineNode[] {
  const object = documentOf(target);
  const couldBe =
    (...path: string[]) =>
    (document: OutlineNode) => {
      const node = childOf(document, ...path);
      return node?.literals !== undefined || node?.value === childOf(object, ...path)?.value;
    };
  const ofKind = documents.filter(couldBe("kind"));
  const named = ofKind.filter(couldBe("metadata", "name"));
  return ([named, ofKind].find(({ length }) => length) ?? documents).flatMap((document) => {
    const { nodes, isExact } = follow(document, lineageOf(target));
    const actions = nodes.flatMap(({ children }) => children.filter(({ key, literals }) => key === "" && literals));
    return isExact ? [...nodes, ...actions] : actions.length ? actions : nodes.map(firstLineOf);
  });
}

function firstLineOf(node: OutlineNode): OutlineNode {
  return { ...node, endLine: node.line };
}

function texts(actions: readonly Action[]): string[] {
  return actions.map(({ text }) => text);
}

function valuesRead(code: readonly string[]): string[][] {
  return code.flatMap(referencesIn).flatMap(([first, ...rest]) => (first === "Values" ? [rest] : []));
}

/** Every value that no later layer overrides, from the layer that wins down to the chart's defaults. */
async function winningValues({ side, source, spec }: SourceQuestion): Promise<Input[]> {
  const helm = childOf(spec, "helm");
  const parameters = (childOf(helm, "parameters")?.children ?? []).flatMap((parameter) => {
    const node = childOf(parameter, "value");
    return node ? [{ input: { node }, key: itemName(parameter) ?? "" }] : [];
  });
  const inline = childOf(helm, "valuesObject") ?? childOf(helm, "values");
  const layers = [parameters.reverse(), settingsOf(inputsUnder(inline).slice(1), inline ? pathOf(inline).length : 0)];

  const { snapshot } = side.instance;
  const files = source.valueFiles.filter(isUnderReview).map(({ path }) => path);
  if (isUnderReview(source)) files.unshift(posix.join(source.directory, "values.yaml"));
  for (const file of files.reverse()) layers.push(settingsOf((await inputsInFile(snapshot, file)).slice(1), 0));

  const taken = new Set<string>();
  return layers.flatMap((layer) => {
    const winning = layer.filter(({ key }) => !taken.has(key));
    for (const { input, key } of winning) if (!input.node.children.length) taken.add(key);
    return winning.map(({ input }) => input);
  });
}

async function subchartDefaults({ side, source, rendered }: SourceQuestion): Promise<Input[]> {
  const file = rendered.file?.replace(/(^|\/)templates\/.*/, "$1values.yaml");
  const isSubchart = file !== rendered.file && file !== posix.join(source.directory, "values.yaml");
  return file && isSubchart && isUnderReview(source) ? inputsInFile(side.instance.snapshot, file) : [];
}

function settingsOf(inputs: readonly Input[], depth: number): Setting[] {
  return inputs.map((input) => {
    const path = pathOf(input.node).slice(depth);
    const list = path.findIndex((step) => typeof step === "number");
    return { input, key: (list < 0 ? path : path.slice(0, list)).join(".") };
  });
}
