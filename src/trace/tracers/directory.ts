import { type CandidateLines, tracedLineAt } from "../lines.ts";
import { readSourceFile } from "../outline/file.ts";
import { followPath } from "../outline/follow.ts";
import { documentName, documentOf, nodeAt, nodesDownTo, type OutlineNode } from "../outline/node.ts";
import { rank } from "../similarity.ts";
import { inputsInFile, inputsUnder, isUnderReview, linesOf, type SourceTraceRequest } from "./tracer.ts";

/** A plain manifest holds the field itself. */
export async function* traceDirectory(request: SourceTraceRequest): CandidateLines {
  const { side, target, rendered, source } = request;
  const { file, line = 1 } = rendered;
  if (file?.endsWith(".jsonnet")) return yield* traceJsonnet(request, file);
  if (file === undefined || !isUnderReview(source)) return;
  const documents = (await readSourceFile(side.instance.snapshot, file))?.documents ?? [];
  const document = documents.find(({ endLine }) => endLine >= line);
  const object = document && withLists(document).find((each) => isSameObject(each, documentOf(target)));
  if (object)
    yield* linesOf(
      followPath(object, nodesDownTo(target)).nodes.map((node) => ({ file, node })),
      request,
    );
  else yield tracedLineAt(side, file, line);
}

/** A document, and the objects that it holds if it is a list. */
export function withLists(document: OutlineNode): OutlineNode[] {
  return [document, ...(nodeAt(document, "items")?.children ?? [])];
}

function isSameObject(written: OutlineNode, rendered: OutlineNode): boolean {
  return (
    nodeAt(written, "kind")?.value === nodeAt(rendered, "kind")?.value &&
    documentName(written) === documentName(rendered)
  );
}

/** A value comes from the Application's variables, or from a literal in the file or in what it can import. */
async function* traceJsonnet(request: SourceTraceRequest, main: string): CandidateLines {
  const { side, target, source, spec, preparation, owner } = request;
  const { snapshot } = side.instance;
  const variables = inputsUnder(nodeAt(spec, "directory", "jsonnet")).filter(({ node }) => node.key === "value");
  const libraries = preparation.inputs
    .flatMap((input) => [input, ...snapshot.descendants(input).map(({ path }) => path)])
    .filter((path) => path.endsWith(".libsonnet"));
  const files = isUnderReview(source) ? [main, ...libraries] : [];
  const literals = await Promise.all(files.map((file) => inputsInFile(snapshot, file)));
  const names = [owner?.definition.name ?? "", ...variables.map(({ node }) => node.value ?? "")];
  const { strong, weak } = rank([...variables, ...literals.flat()], { target, names });
  yield* linesOf([...strong, ...weak], request);
  if (isUnderReview(source)) yield tracedLineAt(side, main, 1);
}
