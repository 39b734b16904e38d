import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

/** What git holds in place of a file that Git LFS stores. */
export interface LfsPointer {
  /** The SHA-256 of the file's content. */
  readonly oid: string;
  readonly size: number;
}

/** Downloads the content of the file at `file`. Throws a NotEvaluatedError. */
export type FetchLfs = (pointer: LfsPointer, file: string) => Promise<Buffer>;

// The format is that of git-lfs's docs/spec.md.
const MAX_POINTER_BYTES = 1024;
const POINTER =
  /^version https:\/\/(?:git-lfs|hawser)\.github\.com\/spec\/v1\r?\n(?:ext-.*\r?\n)*oid sha256:([\da-f]{64})\r?\nsize (\d+)\s*$/;

export function parseLfsPointer(blob: Buffer): LfsPointer | undefined {
  const [, oid, size] = (blob.length < MAX_POINTER_BYTES && POINTER.exec(blob.toString("latin1"))) || [];
  return oid ? { oid, size: Number(size) } : undefined;
}

export function matchesPointer(content: Buffer, { oid }: LfsPointer): boolean {
  return hash("sha256", content) === oid;
}

/** The content, if `git lfs fetch` has put it in the git directory and it is whole. */
export function storedLfsContent(gitDirectory: string, pointer: LfsPointer): Buffer | undefined {
  const { oid } = pointer;
  const file = path.join(gitDirectory, "lfs", "objects", oid.slice(0, 2), oid.slice(2, 4), oid);
  const content = fs.existsSync(file) ? fs.readFileSync(file) : undefined;
  return content && matchesPointer(content, pointer) ? content : undefined;
}
