import { rank } from "../evidence.ts";
import { follow } from "../outline/follow.ts";
import { childOf, lineageOf, type OutlineNode } from "../outline/node.ts";
import { type Leads, onlyEdited, spotAt } from "../side.ts";
import { type Generated, leafGenerators, originsOf } from "./generator-inputs.ts";
import { referencesIn } from "./template-actions.ts";
import { type Input, inputsUnder, leadsTo, type Maker, type Question } from "./tracer.ts";

/** The template's field and the parameters that it reads; then the element, file or folder that made the Application. */
export async function* traceSet(question: Question & { maker: Maker }, generated: Generated): Leads {
  const { side, target, maker } = question;
  const { snapshot } = side.instance;
  const spec = childOf(maker.outline, "spec");
  const generator = childOf(spec, "generators", generated.generator);
  const leaves = leafGenerators(generator);
  const origins = await originsOf(snapshot, leaves, generated);

  const overrides = generator?.children.map((kind) => childOf(kind, "template")) ?? [];
  const templates = [childOf(spec, "templatePatch"), ...overrides, childOf(spec, "template")];
  // A whole Application comes and goes with its name.
  const field = target.parent ? target : (childOf(target, "metadata", "name") ?? target);
  const written = findInTemplates(templates, field);
  const code = written.map(({ node }) => node.value ?? "").join(" ");
  const declared = leaves.flatMap((kind) => inputsUnder(childOf(kind, "values")));
  const inputs = [...origins.flatMap(({ node, file }) => inputsUnder(node, file)), ...declared];
  const parameters = code.includes("{{")
    ? rank(inputs, { target: field, references: parametersRead(code) }).strong
    : [];
  const patterns = leaves.flatMap((kind) => childOf(kind, "files", 0) ?? childOf(kind, "directories", 0) ?? []);

  const isParameterAlone = /^"?\{\{[^}]*\}\}"?$/.test(code);
  const ofField = leadsTo([...(isParameterAlone ? parameters : []), ...written, ...parameters], question);
  yield* target.parent ? ofField : onlyEdited(ofField);

  yield* leadsTo(origins, question);
  for (const folder of generated.files) {
    const first = snapshot.descendants(folder).find(({ kind }) => kind === "file");
    if (first && side.change && !side.change.base.snapshot.entry(folder)) yield spotAt(side, first.path, 1);
  }
  for (const node of [...patterns, ...(generator ? [generator] : [])]) yield maker.trace(node);
}

function findInTemplates(templates: readonly (OutlineNode | undefined)[], target: OutlineNode): Input[] {
  const found = templates.flatMap((template) => (template ? [follow(template, lineageOf(target))] : []));
  const exact = found.filter(({ isExact }) => isExact);
  return (exact.length ? exact : found.slice(-1)).flatMap(({ nodes }) => nodes.map((node) => ({ node })));
}

/** Go templates read `.a.b`, and the flat syntax `a.b`. */
function parametersRead(code: string): string[][] {
  return referencesIn(code.replace(/\{\{\s*(?=\w[\w.-]*\s*\}\})/g, "{{ ."));
}
