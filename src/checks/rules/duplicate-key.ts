import { formatPath } from "../../kubernetes/server/problem.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { isEqual } from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";
import { readSourceFile } from "../../trace/outline/file.ts";
import {
  documentName,
  documentOf,
  fieldPathOf,
  itemName,
  nodesDownTo,
  type OutlineNode,
} from "../../trace/outline/node.ts";
import { parseYamlStream, refusalOf } from "../files/parsing.ts";
import type { FileObservation, Rule } from "../rule.ts";

// A key that one map has twice, with differing values. Helm and Argo CD keep the last, and say nothing.

interface Repeat {
  readonly lost: OutlineNode;
  readonly kept: OutlineNode;
  /** The same on both sides, though lines and list items move. */
  readonly identity: string;
}

/** The keys whose text is YAML too: an Application's `helm.values`, and a file in a ConfigMap. */
const HOLDS_YAML = /^values$|\.ya?ml$/;

export const rule: Rule = {
  async compareFiles({ base, head, changedFiles, readFiles }) {
    const found = changedFiles
      .filter((file) => /\.ya?ml$/.test(file) && readFiles.has(file))
      .map(async (file) => {
        const repeats = await repeatsIn(head, file);
        if (repeats.length === 0) return [];
        // A file that the base lacks may have moved here.
        const earlier = base.entry(file) ? [file] : changedFiles.filter((other) => !head.entry(other));
        const old = (await Promise.all(earlier.map((other) => repeatsIn(base, other)))).flat();
        return repeats
          .filter(({ identity }) => !old.some((each) => each.identity === identity))
          .map((each) => observe(each, file));
      });
    return (await Promise.all(found)).flat();
  },
};

function observe({ lost, kept }: Repeat, file: string): FileObservation {
  const message = `The key ${formatPath(fieldPathOf(kept))} stands at line ${lost.line} and again at line ${kept.line}, with another value. Only the last one counts, and maps are not merged. Join the two, or remove one.`;
  return { rule: "duplicate-key", severity: "warning", message, file, line: kept.line };
}

async function repeatsIn(snapshot: Snapshot, file: string): Promise<Repeat[]> {
  const source = await readSourceFile(snapshot, file);
  const text = source?.lines.join("\n") ?? "";
  // A template may give a key in each branch of an `if`.
  if (/(?:^|\/)templates\//.test(file) && text.includes("{{")) return [];
  const repeats = source?.documents.flatMap(repeatsUnder) ?? [];
  return repeats.length > 0 && refusalOf(() => parseYamlStream(text)) ? [] : repeats;
}

function repeatsUnder(node: OutlineNode): Repeat[] {
  const { key, value } = node;
  if (value !== undefined) {
    if (!HOLDS_YAML.test(String(key)) || value.includes("{{") || refusalOf(() => parseYamlStream(value))) return [];
    // The outline joins the documents of a text.
    if (/^---/m.test(value.trimStart().slice(1))) return [];
  }
  // What an alias or a merge key brings in is reported where it is written.
  const children = node.children.filter(({ parent }) => parent === node);
  const own = [...groupBy(children, (child) => child.key).values()].flatMap((group) => {
    const kept = group.at(-1) as OutlineNode;
    const lost = group.find(
      (other) => other !== kept && (other.value || other.children.length > 0) && !isSame(other, kept),
    );
    if (!lost || kept.key === "") return [];
    const steps = nodesDownTo(kept).map((step) => itemName(step) ?? (typeof step.key === "number" ? "" : step.key));
    return [{ lost, kept, identity: JSON.stringify([documentName(documentOf(kept)), steps]) }];
  });
  return [...own, ...children.flatMap(repeatsUnder)];
}

function isSame(a: OutlineNode, b: OutlineNode): boolean {
  if (a.value !== undefined || b.value !== undefined) return a.value === b.value;
  if (a.children === b.children) return true;
  const keys = ({ children }: OutlineNode): string[] => children.map(({ key }) => String(key)).sort();
  return (
    isEqual(keys(a), keys(b)) &&
    a.children.every((child) => b.children.some((other) => other.key === child.key && isSame(child, other)))
  );
}
