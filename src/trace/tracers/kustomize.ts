import type { CandidateLines } from "../lines.ts";
import { followPath } from "../outline/follow.ts";
import { documentName, documentOf, nodeAt, nodesDownTo, type OutlineNode } from "../outline/node.ts";
import { mentions, rank, weighValue } from "../similarity.ts";
import { type KustomizeLayer, layersOf, patchesOf } from "./kustomization-graph.ts";
import { type InputNode, inputsUnder, isUnderReview, linesOf, type SourceTraceRequest } from "./tracer.ts";

/** The field in one layer, or its nearest ancestor there. */
interface Match extends InputNode {
  readonly layer: KustomizeLayer;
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

/**
 * Candidates: the last layer that has the field with this value, then the settings that rewrite it, then other layers.
 */
export async function* traceKustomize(request: SourceTraceRequest): CandidateLines {
  const { side, target, source, spec } = request;
  const { snapshot } = side.instance;
  const overrides = nodeAt(spec, "kustomize");
  const layers: KustomizeLayer[] = [];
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
  const sameValue = exact.filter(({ node }) => target.value === undefined || node.value === target.value);
  const settings = layers.filter(({ role }) => role === "settings").flatMap((layer) => settingsFor(layer, target));
  const { strong, weak } = rank(settings, { target });
  const rewriting = [...strong, ...weak].filter(
    ({ node }) => target.value === undefined || weighValue(node, target.value),
  );
  const includedBy = [...sameValue, ...exact].flatMap(({ layer }) => layer.entries);
  yield* linesOf([...sameValue, ...rewriting, ...exact, ...includedBy], request);

  // No layer has the field itself, so it is the nearest thing to it in the object's own file.
  const nearest = matches.filter(({ layer, isExact }) => layer === origin && !isExact);
  yield* linesOf(
    nearest.map(({ file, node }) => ({ file, node: { ...node, endLine: node.line } })),
    request,
  );
  yield* linesOf(origin?.entries ?? [], request);
}

/** The build may have put a prefix or a suffix on the name, so the longest name within the final one is taken. */
function findOrigin(layers: readonly KustomizeLayer[], object: OutlineNode): KustomizeLayer | undefined {
  const namespaceOf = (node: OutlineNode): string | undefined => nodeAt(node, "metadata", "namespace")?.value;
  const closeness = ({ node }: KustomizeLayer): number =>
    2 * documentName(node).length + Number(namespaceOf(node) === namespaceOf(object));
  const sameName = layers.filter(({ role, node }) => role === "object" && hasKindAndName(node, object));
  return sameName.sort((a, b) => closeness(b) - closeness(a))[0];
}

function hasKindAndName(document: OutlineNode, object: OutlineNode): boolean {
  return (
    nodeAt(document, "kind")?.value === nodeAt(object, "kind")?.value &&
    documentName(object).includes(documentName(document))
  );
}

function patchApplies({ node, selector }: KustomizeLayer, object: OutlineNode): boolean {
  if (!selector) return hasKindAndName(node, object);
  // These are regular expressions from a pull request, so they are not run: one that is no plain name may match.
  const allows = (key: string, actual: string): boolean => {
    const wanted = nodeAt(selector, key)?.value;
    return !wanted || /[^\w.-]/.test(wanted) || (key === "name" ? mentions(actual, wanted) : actual === wanted);
  };
  return allows("kind", nodeAt(object, "kind")?.value ?? "") && allows("name", documentName(object));
}

function matchesIn(layer: KustomizeLayer, target: OutlineNode): Match[] {
  const steps = nodesDownTo(target);
  const operations = layer.node.children.filter((item) => nodeAt(item, "op"));
  const found = operations.length
    ? operations.map((each) => followOperation(each, steps))
    : [followPath(layer.node, steps)];
  return found.flatMap(({ nodes, isExact }) => nodes.map((node) => ({ layer, file: layer.file, node, isExact })));
}

/** A JSON patch's operation, if its pointer lies on the way to the field or under it. */
function followOperation(operation: OutlineNode, steps: readonly OutlineNode[]): ReturnType<typeof followPath> {
  const pointer = (nodeAt(operation, "path")?.value ?? "").split("/").slice(1);
  const isOnTheWay = pointer.slice(0, steps.length).every((segment, index) => {
    const key = steps[index]?.key;
    return (
      segment.replaceAll("~1", "/").replaceAll("~0", "~") === String(key) ||
      (segment === "-" && typeof key === "number")
    );
  });
  if (!isOnTheWay) return { nodes: [], isExact: false };
  return followPath(nodeAt(operation, "value") ?? operation, steps.slice(pointer.length));
}

function settingsFor({ node, file }: KustomizeLayer, target: OutlineNode): InputNode[] {
  const fields = node.children.filter(({ key }) => !STRUCTURE.test(String(key)));
  const relevant = fields.filter(({ key }) => REWRITES.get(String(key))?.test(String(target.key)) ?? true);
  return relevant.flatMap((field) => inputsUnder(field, file));
}
