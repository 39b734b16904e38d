import { readableText } from "../../git/readable-text.ts";
import type { Snapshot, TreeEntry } from "../../model/snapshot.ts";
import { memoize } from "../../support/memo.ts";
import { outlineByIndentation } from "./indentation.ts";
import type { OutlineNode } from "./node.ts";
import { outlineYaml } from "./yaml.ts";

export interface SourceFile {
  /** With symlinks followed. */
  readonly path: string;
  readonly lines: readonly string[];
  readonly documents: readonly OutlineNode[];
}

const files = new WeakMap<TreeEntry, Promise<SourceFile>>();

/** A file is read once, and outlined when its documents are first asked for. */
export async function readSourceFile(snapshot: Snapshot, path: string): Promise<SourceFile | undefined> {
  const entry = snapshot.resolve(path);
  if (entry?.kind !== "file") return undefined;
  return memoize(files, entry, async () => {
    const text = ((await readableText(snapshot, entry)) ?? "").replaceAll("\r\n", "\n");
    const isCode =
      /\.(?:jsonnet|libsonnet|tpl)$/.test(path) || (/(?:^|\/)templates\//.test(path) && text.includes("{{"));
    let documents: OutlineNode[] | undefined;
    return {
      path: entry.path,
      lines: text.replace(/\n$/, "").split("\n"),
      get documents() {
        return (documents ??= isCode ? outlineByIndentation(text) : outlineYaml(text));
      },
    };
  });
}
