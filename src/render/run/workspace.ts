import fs from "node:fs";
import path from "node:path";
import type { Host } from "../../model/host.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { NotEvaluatedError } from "../../support/errors.ts";
import { memoize, once } from "../../support/memo.ts";
import type { Input, Layout } from "../inputs.ts";

/** The part of the scratch folder where renderers find their files. */
export interface Workspace {
  /** The folder of this name, which need not exist yet. Every such folder is a sibling of the others. */
  folder(name: string): string;
  /** A name that no one else has. */
  freshName(): string;
  /** The name of the one folder in which a tool reads a snapshot's files as they are. */
  nameFor(snapshot: Snapshot, tool: string): string;
  /** Writes the files that the folder does not have yet, and gives its path. */
  write(name: string, layout: Layout): Promise<string>;
  remove(name: string): void;
  /** A program's message without our folders' paths. */
  hide(text: string): string;
}

export function openWorkspace(host: Host): Workspace {
  const root = once(() => fs.mkdtempSync(path.join(host.scratch, "render-")));
  const folder = (name: string): string => path.join(root(), name);
  const snapshots = new WeakMap<Snapshot, string>();
  const folders = new Map<string, { files: Map<string, Promise<void>>; parents: Set<string> }>();
  let count = 0;
  const freshName = (): string => `w${++count}`;

  async function write(name: string, layout: Layout): Promise<string> {
    const { files, parents } = memoize(folders, name, () => ({
      files: new Map<string, Promise<void>>(),
      parents: new Set<string>(),
    }));
    const place = ([file, input]: [string, Input]): Promise<void> =>
      memoize(files, file, () => writeInput(path.join(folder(name), file), input, parents));
    // Links come last, so that nothing of this layout is written through one.
    await Promise.all([...layout].filter(([, input]) => input.target === undefined).map(place));
    await Promise.all([...layout].filter(([, input]) => input.target !== undefined).map(place));
    return folder(name);
  }

  return {
    folder,
    freshName,
    write,
    nameFor: (snapshot, tool) => `${tool}-${memoize(snapshots, snapshot, freshName)}`,
    remove(name) {
      folders.delete(name);
      fs.rmSync(folder(name), { recursive: true, force: true, maxRetries: 3 });
    },
    hide(text) {
      const [first = "", ...rest] = text.split(root());
      return first + rest.map((segment) => segment.replace(/^[/\\][\w-]+[/\\]?/, "")).join("");
    },
  };
}

/** The files are small, and writing them at once is several times cheaper than a trip to the thread pool. */
async function writeInput(file: string, input: Input, parents: Set<string>): Promise<void> {
  const content = await input.read();
  const parent = path.dirname(file);
  if (!parents.has(parent)) fs.mkdirSync(parent, { recursive: true });
  parents.add(parent);
  if (input.target === undefined) writeNew(file, content, input);
  else if (!fs.existsSync(file)) fs.symlinkSync(input.target, file);
}

/** Where names ignore case, a file that we never looked into could otherwise replace one that we checked. */
function writeNew(file: string, content: Buffer, input: Input): void {
  try {
    fs.writeFileSync(file, content, { flag: "wx" });
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "EEXIST") throw cause;
    throw new NotEvaluatedError(`this file system takes ${input.path} and another path for the same file`, {
      reason: "system",
      remedy: "Rename one of them, or run on Linux.",
      cause,
    });
  }
}
