import { type CandidateLines, onlyEdited, tracedLineAt } from "../lines.ts";
import { followPath } from "../outline/follow.ts";
import { nodeAt, nodesDownTo, type OutlineNode } from "../outline/node.ts";
import { rank } from "../similarity.ts";
import { basicGenerators, type Generated, originsOf } from "./generator-inputs.ts";
import { referencesIn } from "./template-actions.ts";
import { type InputNode, inputsUnder, linesOf, type TracedOwner, type TraceRequest } from "./tracer.ts";

/** Candidates: the template's field and the parameters that it reads, then the generator's element, file or folder. */
export async function* traceSet(request: TraceRequest & { owner: TracedOwner }, generated: Generated): CandidateLines {
  const { side, target, owner } = request;
  const { snapshot } = side.instance;
  const spec = nodeAt(owner.outline, "spec");
  const generator = nodeAt(spec, "generators", generated.generator);
  const generators = basicGenerators(generator);
  const origins = await originsOf(snapshot, generators, generated);

  const overrides = generator?.children.map((kind) => nodeAt(kind, "template")) ?? [];
  const templates = [nodeAt(spec, "templatePatch"), ...overrides, nodeAt(spec, "template")];
  // An Application is added or removed when its name changes, so trace the name.
  const field = target.parent ? target : (nodeAt(target, "metadata", "name") ?? target);
  const written = findInTemplates(templates, field);
  const code = written.map(({ node }) => node.value ?? "").join(" ");
  const declared = generators.flatMap((kind) => inputsUnder(nodeAt(kind, "values")));
  const inputs = [...origins.flatMap(({ node, file }) => inputsUnder(node, file)), ...declared];
  const parameters = code.includes("{{")
    ? rank(inputs, { target: field, references: parametersRead(code) }).strong
    : [];
  const patterns = generators.flatMap((kind) => nodeAt(kind, "files", 0) ?? nodeAt(kind, "directories", 0) ?? []);

  const isParameterAlone = /^"?\{\{[^}]*\}\}"?$/.test(code);
  const ofField = linesOf([...(isParameterAlone ? parameters : []), ...written, ...parameters], request);
  yield* target.parent ? ofField : onlyEdited(ofField);

  yield* linesOf(origins, request);
  for (const folder of generated.files) {
    const first = snapshot.descendants(folder).find(({ kind }) => kind === "file");
    if (first && side.change && !side.change.base.snapshot.entry(folder)) yield tracedLineAt(side, first.path, 1);
  }
  for (const node of [...patterns, ...(generator ? [generator] : [])]) yield owner.trace(node);
}

function findInTemplates(templates: readonly (OutlineNode | undefined)[], target: OutlineNode): InputNode[] {
  const found = templates.flatMap((template) => (template ? [followPath(template, nodesDownTo(target))] : []));
  const exact = found.filter(({ isExact }) => isExact);
  return (exact.length ? exact : found.slice(-1)).flatMap(({ nodes }) => nodes.map((node) => ({ node })));
}

/** Go templates read `.a.b`, and the flat syntax `a.b`. */
function parametersRead(code: string): string[][] {
  return referencesIn(code.replace(/\{\{\s*(?=\w[\w.-]*\s*\}\})/g, "{{ ."));
}
