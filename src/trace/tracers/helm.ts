import { posix } from "node:path";
import type { PreparedSource } from "../../model/rendering.ts";
import { memoize } from "../../support/memo.ts";
import { editedInputs } from "../edited-inputs.ts";
import { type CandidateLines, tracedLineAt } from "../lines.ts";
import { readSourceFile, type SourceFile } from "../outline/file.ts";
import { followPath } from "../outline/follow.ts";
import { documentOf, fieldPathOf, itemName, nodeAt, nodesDownTo, type OutlineNode } from "../outline/node.ts";
import { rank, weighValue } from "../similarity.ts";
import { type ControlAction, controlsOver, referencesIn } from "./template-actions.ts";
import {
  type InputNode,
  inputsInFile,
  inputsUnder,
  isUnderReview,
  linesOf,
  type SourceTraceRequest,
} from "./tracer.ts";

/** A value from one values file or parameter, with its key. Helm replaces a list whole, so the key ends at a list. */
interface Setting {
  readonly input: InputNode;
  readonly key: string;
}

const effectiveValuesBySource = new WeakMap<PreparedSource, Promise<InputNode[]>>();

/** Candidates: the values that the template reads for the field, the template's line, then the conditions around it. */
export async function* traceHelm(request: SourceTraceRequest): CandidateLines {
  const { side, target, rendered, source, owner } = request;
  const template =
    source.fetched && rendered.file ? await readSourceFile(source.fetched.snapshot, rendered.file) : undefined;
  const written = template ? findInTemplate(template, target) : [];
  const controls = template ? written.flatMap(({ line }) => controlsOver(template.lines, line)) : [];
  const ownLines = template && isUnderReview(source) ? written.map((node) => ({ file: template.path, node })) : [];
  const isConstant = ({ node }: InputNode): boolean =>
    !node.literals && node.value !== undefined && node.value === target.value;
  yield* linesOf(ownLines.filter(isConstant), request);

  const overriding = await memoize(effectiveValuesBySource, source, () => effectiveValues(request));
  const values = [...overriding, ...(await subchartDefaults(request))];
  const names = [owner?.definition.name ?? ""];
  const scopes = controls.filter(({ text }) => /^(?:with|range)\b/.test(text));
  const code = written.map(({ value = "" }) => value);
  // Inside `with` or `range`, the dot is what that action reads.
  const references = valuesRead([
    ...code,
    ...(code.some((text) => /[\s({]\.(?!Values)|\$\w/.test(text)) ? texts(scopes) : []),
  ]);
  const { strong, weak } = rank(values, { target, names, references });
  const holdsValue = ({ node }: InputNode): boolean => target.value === undefined || weighValue(node, target.value) > 0;
  const likely = ownLines.some(isConstant) ? [] : [...strong.filter(holdsValue), ...strong];
  yield* linesOf([...likely, ...ownLines, ...weak.filter(holdsValue)], request);

  yield* linesOf(rank(values, { target, names, references: valuesRead(texts(controls)) }).strong, request);
  // A value that a condition reads may exist only on the other side, so the edits are searched too.
  const edits = await editedInputs(side, request.preparation);
  const allRead = valuesRead([...code, ...texts(controls)]);
  yield* rank(edits.inputs, { target, names, references: allRead }).strong.map(({ traced }) => traced);
  if (template && isUnderReview(source)) for (const { line } of controls) yield tracedLineAt(side, template.path, line);
}

/** The field's own line, or where an action writes a whole block, those actions. */
function findInTemplate({ documents }: SourceFile, target: OutlineNode): OutlineNode[] {
  const object = documentOf(target);
  const couldBe =
    (...path: string[]) =>
    (document: OutlineNode) => {
      const node = nodeAt(document, ...path);
      return node?.literals !== undefined || node?.value === nodeAt(object, ...path)?.value;
    };
  const ofKind = documents.filter(couldBe("kind"));
  const named = ofKind.filter(couldBe("metadata", "name"));
  return ([named, ofKind].find(({ length }) => length) ?? documents).flatMap((document) => {
    const { nodes, isExact } = followPath(document, nodesDownTo(target));
    const actions = nodes.flatMap(({ children }) => children.filter(({ key, literals }) => key === "" && literals));
    return isExact ? [...nodes, ...actions] : actions.length ? actions : nodes.map(firstLineOf);
  });
}

function firstLineOf(node: OutlineNode): OutlineNode {
  return { ...node, endLine: node.line };
}

function texts(actions: readonly ControlAction[]): string[] {
  return actions.map(({ text }) => text);
}

function valuesRead(code: readonly string[]): string[][] {
  return code.flatMap(referencesIn).flatMap(([first, ...rest]) => (first === "Values" ? [rest] : []));
}

/** Every value that no later layer overrides, from the layer that wins down to the chart's defaults. */
async function effectiveValues({ side, source, spec }: SourceTraceRequest): Promise<InputNode[]> {
  const helm = nodeAt(spec, "helm");
  const parameters = (nodeAt(helm, "parameters")?.children ?? []).flatMap((parameter) => {
    const node = nodeAt(parameter, "value");
    return node ? [{ input: { node }, key: itemName(parameter) ?? "" }] : [];
  });
  const inline = nodeAt(helm, "valuesObject") ?? nodeAt(helm, "values");
  const layers = [
    parameters.reverse(),
    settingsOf(inputsUnder(inline).slice(1), inline ? fieldPathOf(inline).length : 0),
  ];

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

async function subchartDefaults({ side, source, rendered }: SourceTraceRequest): Promise<InputNode[]> {
  const file = rendered.file?.replace(/(^|\/)templates\/.*/, "$1values.yaml");
  const isSubchart = file !== rendered.file && file !== posix.join(source.directory, "values.yaml");
  return file && isSubchart && isUnderReview(source) ? inputsInFile(side.instance.snapshot, file) : [];
}

function settingsOf(inputs: readonly InputNode[], depth: number): Setting[] {
  return inputs.map((input) => {
    const path = fieldPathOf(input.node).slice(depth);
    const list = path.findIndex((step) => typeof step === "number");
    return { input, key: (list < 0 ? path : path.slice(0, list)).join(".") };
  });
}
