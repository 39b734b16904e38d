import { mentions, rank, weighValue } from "../evidence.ts";
import { follow } from "../outline/follow.ts";
import { childOf, documentOf, lineageOf, objectName, type OutlineNode } from "../outline/node.ts";
import type { Leads } from "../side.ts";
import { type Layer, layersOf, patchesOf } from "./kustomization-graph.ts";
import { type Input, inputsUnder, isUnderReview, leadsTo, type SourceQuestion } from "./tracer.ts";

/** Where a layer has the field, or as much of the way to it as it has. */
interface Match extends Input {
  readonly layer: Layer;
  readonly isExact: boolean;
}

/** A kustomization's fields that name other files or hold patches, and so set no value themselves. */
const STRUCTURE = /^(?:apiVersion|kind|resources|bases|components|patches.*)$/;

/** The field that each of a kustomization's settings rewrites. The others are judged by their values alone. */
const REWRITES = new Map([
  ["images", /^image$/],
  ["replicas", /^replicas$/],
  ["namespace", /^namespace$/],
  ["namePrefix", /^(?:name|.*Name|)$/],
  ["nameSuffix", /^(?:name|.*Name|)$/],
]);

/** The last layer that has the field with this very value; then the settings that rewrite it, and the rest. */
export async function* traceKustomize(question: SourceQuestion): Leads {
  const { side, target, source, spec } = question;
  const { snapshot } = side.instance;
  const overrides = childOf(spec, "kustomize");
  const layers: Layer[] = [];
  if (overrides) {
    const own = { node: overrides, entries: [] };
    layers.push({ ...own, role: "settings" }, ...(await patchesOf(snapshot, source.directory, own)));
  }
  if (isUnderReview(source)) layers.push(...(await layersOf(snapshot, source.directory)));

  const object = documentOf(target);
  const origin = findOrigin(layers, object);
  const patches = layers.filter((layer) => layer.role === "patch" && patchApplies(layer, object));
  const applied = origin ? (target.parent ? [...patches, origin] : [origin]) : patches;
  const matches = applied.flatMap((layer) => matchesIn(layer, target));
  const exact = matches.filter(({ isExact }) => isExact);
  const holders = exact.filter(({ node }) => target.value === undefined || node.value === target.value);
  const settings = layers.filter(({ role }) => role === "settings").flatMap((layer) => settingsFor(layer, target));
  const { strong, weak } = rank(settings, { target });
  const rewriting = [...strong, ...weak].filter(
    ({ node }) => target.value === undefined || weighValue(node, target.value),
  );
  const bringing = [...holders, ...exact].flatMap(({ layer }) => layer.entries);
  yield* leadsTo([...holders, ...rewriting, ...exact, ...bringing], question);

  // No layer has the field itself, so it is the nearest thing to it in the object's own file.
  const nearest = matches.filter(({ layer, isExact }) => layer === origin && !isExact);
  yield* leadsTo(
    nearest.map(({ file, node }) => ({ file, node: { ...node, endLine: node.line } })),
    question,
  );
  yield* leadsTo(origin?.entries ?? [], question);
}

/** The build may have put a prefix or a suffix on the name, so the longest name within the final one is taken. */
function findOrigin(layers: readonly Layer[], object: OutlineNode): Layer | undefined {
  const namespaceOf = (node: OutlineNode): string | undefined => childOf(node, "metadata", "namespace")?.value;
  const closeness = ({ node }: Layer): number =>
    2 * objectName(node).length + Number(namespaceOf(node) === namespaceOf(object));
  const namesakes = layers.filter(({ role, node }) => role === "object" && isNamesake(node, object));
  return namesakes.sort((a, b) => closeness(b) - closeness(a))[0];
}

function isNamesake(document: OutlineNode, object: OutlineNode): boolean {
  return (
    childOf(document, "kind")?.value === childOf(object, "kind")?.value &&
    objectName(object).includes(objectName(document))
  );
}

function patchApplies({ node, selector }: Layer, object: OutlineNode): boolean {
  if (!selector) return isNamesake(node, object);
  // These are regular expressions from a pull request, so they are not run: one that is no plain name may match.
  const allows = (key: string, actual: string): boolean => {
    const wanted = childOf(selector, key)?.value;
    return !wanted || /[^\w.-]/.test(wanted) || (key === "name" ? mentions(actual, wanted) : actual === wanted);
  };
  return allows("kind", childOf(object, "kind")?.value ?? "") && allows("name", objectName(object));
}

function matchesIn(layer: Layer, target: OutlineNode): Match[] {
  const steps = lineageOf(target);
  const operations = layer.node.children.filter((item) => childOf(item, "op"));
  const found = operations.length
    ? operations.map((each) => followOperation(each, steps))
    : [follow(layer.node, steps)];
  return found.flatMap(({ nodes, isExact }) => nodes.map((node) => ({ layer, file: layer.file, node, isExact })));
}

/** A JSON patch's operation, if its pointer lies on the way to the field or under it. */
function followOperation(operation: OutlineNode, steps: readonly OutlineNode[]): ReturnType<typeof follow> {
  const pointer = (childOf(operation, "path")?.value ?? "").split("/").slice(1);
  const isOnTheWay = pointer.slice(0, steps.length).every((segment, index) => {
    const key = steps[index]?.key;
    return (
      segment.replaceAll("~1", "/").replaceAll("~0", "~") === String(key) ||
      (segment === "-" && typeof key === "number")
    );
  });
  if (!isOnTheWay) return { nodes: [], isExact: false };
  return follow(childOf(operation, "value") ?? operation, steps.slice(pointer.length));
}

function settingsFor({ node, file }: Layer, target: OutlineNode): Input[] {
  const fields = node.children.filter(({ key }) => !STRUCTURE.test(String(key)));
  const relevant = fields.filter(({ key }) => REWRITES.get(String(key))?.test(String(target.key)) ?? true);
  return relevant.flatMap((field) => inputsUnder(field, file));
}
