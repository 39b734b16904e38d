import { rank } from "../evidence.ts";
import { readSourceFile } from "../outline/file.ts";
import { follow } from "../outline/follow.ts";
import { childOf, documentOf, lineageOf, objectName, type OutlineNode } from "../outline/node.ts";
import { type Leads, spotAt } from "../side.ts";
import { inputsInFile, inputsUnder, isUnderReview, leadsTo, type SourceQuestion } from "./tracer.ts";

/** A plain manifest holds the field itself. */
export async function* traceDirectory(question: SourceQuestion): Leads {
  const { side, target, rendered, source } = question;
  const { file, line = 1 } = rendered;
  if (file?.endsWith(".jsonnet")) return yield* traceJsonnet(question, file);
  if (file === undefined || !isUnderReview(source)) return;
  const documents = (await readSourceFile(side.instance.snapshot, file))?.documents ?? [];
  const document = documents.find(({ endLine }) => endLine >= line);
  const object = document && withLists(document).find((each) => isSameObject(each, documentOf(target)));
  if (object)
    yield* leadsTo(
      follow(object, lineageOf(target)).nodes.map((node) => ({ file, node })),
      question,
    );
  else yield spotAt(side, file, line);
}

/** A document, and the objects that it holds if it is a list. */
export function withLists(document: OutlineNode): OutlineNode[] {
  return [document, ...(childOf(document, "items")?.children ?? [])];
}

function isSameObject(written: OutlineNode, rendered: OutlineNode): boolean {
  return (
    childOf(written, "kind")?.value === childOf(rendered, "kind")?.value && objectName(written) === objectName(rendered)
  );
}

/** A value comes from the Application's variables, or from a literal in the file or in what it can import. */
async function* traceJsonnet(question: SourceQuestion, main: string): Leads {
  const { side, target, source, spec, preparation, maker } = question;
  const { snapshot } = side.instance;
  const variables = inputsUnder(childOf(spec, "directory", "jsonnet")).filter(({ node }) => node.key === "value");
  const libraries = preparation.inputs
    .flatMap((input) => [input, ...snapshot.descendants(input).map(({ path }) => path)])
    .filter((path) => path.endsWith(".libsonnet"));
  const files = isUnderReview(source) ? [main, ...libraries] : [];
  const literals = await Promise.all(files.map((file) => inputsInFile(snapshot, file)));
  const names = [maker?.definition.name ?? "", ...variables.map(({ node }) => node.value ?? "")];
  const { strong, weak } = rank([...variables, ...literals.flat()], { target, names });
  yield* leadsTo([...strong, ...weak], question);
  if (isUnderReview(source)) yield spotAt(side, main, 1);
}
