import { promisify } from "node:util";
import { gunzip, inflateRaw } from "node:zlib";
import pLimit from "p-limit";
import { messageOf, NotEvaluatedError, RefusedError } from "../support/errors.ts";
import { MAX_ARCHIVE_ENTRIES, MAX_UNPACKED_BYTES } from "../support/limits.ts";

export interface ArchivedFile {
  /** As the archive spells it, and so not to be trusted. */
  readonly path: string;
  readonly kind: "file" | "directory" | "symlink";
  readonly executable: boolean;
  /** For a symlink, its target. */
  readonly content: Buffer;
}

/** Called with the number of bytes added to memory. It may throw to refuse the archive. */
export type OnUnpacked = (bytes: number) => void;

/** Archives unpack one at a time, since a small one can expand a thousandfold. */
const inTurn = pLimit(1);

const KINDS: Partial<Record<string, ArchivedFile["kind"]>> = {
  File: "file",
  OldFile: "file",
  ContiguousFile: "file",
  Directory: "directory",
  SymbolicLink: "symlink",
};

/** Reads a tar archive, gzipped or not, in memory. Devices and hard links are left out, as Argo CD leaves them. */
export async function readTar(archive: Buffer, subject: string, onUnpacked?: OnUnpacked): Promise<ArchivedFile[]> {
  const unpack = async (): Promise<Buffer> => {
    // Called before unpacking too, so that a run already over its limit stops early.
    onUnpacked?.(0);
    const bytes = await decompress(archive, subject);
    onUnpacked?.(bytes.length);
    return bytes;
  };
  const [{ Parser }, plain] = await Promise.all([import("tar/parse"), inTurn(unpack)]);
  // The parser would unpack a second layer itself, past our limit.
  if (isGzip(plain)) throw new RefusedError(`${subject} is not a valid archive: it is compressed twice`);
  return new Promise((resolve, reject) => {
    const files: ArchivedFile[] = [];
    let count = 0;
    const parser: InstanceType<typeof Parser> = new Parser({
      strict: true,
      brotli: false,
      zstd: false,
      onReadEntry(entry) {
        if (++count > MAX_ARCHIVE_ENTRIES) return parser.abort(tooManyFiles(subject));
        const kind = KINDS[entry.type];
        const chunks: Buffer[] = kind === "symlink" ? [Buffer.from(entry.linkpath ?? "")] : [];
        const executable = kind === "file" && ((entry.mode ?? 0) & 0o100) !== 0;
        entry.on("end", () => {
          // A lone chunk is a view of `plain`, and needs no copy.
          const content = chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks);
          if (kind) files.push({ path: entry.path, kind, executable, content });
        });
        entry.on("data", (chunk) => chunks.push(chunk));
      },
    });
    parser.on("abort", reject);
    parser.on("error", (error) => reject(invalid(subject, error)));
    parser.on("end", () => resolve(files));
    parser.end(plain);
  });
}

async function decompress(archive: Buffer, subject: string): Promise<Buffer> {
  if (!isGzip(archive)) return archive;
  try {
    const options = { maxOutputLength: MAX_UNPACKED_BYTES, chunkSize: 1 << 18 };
    return await promisify(gunzip)(archive, options).catch((error: unknown) => {
      if (error instanceof RangeError) throw error;
      // Helm stops at the tar's end, and never sees stray bytes after the gzip stream. Node's gunzip refuses them.
      return promisify(inflateRaw)(afterGzipHeader(archive), options);
    });
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge(subject, `${MAX_UNPACKED_BYTES / 2 ** 20} MiB unpacked`);
    throw invalid(subject, error);
  }
}

/** RFC 1952: ten bytes, then by their flags an extra field, a name, a comment and a checksum. */
function afterGzipHeader(archive: Buffer): Buffer {
  const flags = archive[3] ?? 0;
  let end = 10;
  if (flags & 4) end += 2 + (archive[10] ?? 0) + 256 * (archive[11] ?? 0);
  for (const text of [8, 16]) if (flags & text) end = archive.indexOf(0, end) + 1;
  return archive.subarray(flags & 2 ? end + 2 : end);
}

export function isGzip(bytes: Buffer): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

export function tooManyFiles(subject: string): NotEvaluatedError {
  return tooLarge(subject, `${MAX_ARCHIVE_ENTRIES} files and folders`);
}

function tooLarge(subject: string, limit: string): NotEvaluatedError {
  const remedy = "Leave out of the archive what rendering does not need.";
  return new NotEvaluatedError(`${subject} passes the limit of ${limit}`, { reason: "limit", remedy });
}

function invalid(subject: string, cause: unknown): RefusedError {
  return new RefusedError(`${subject} is not a valid archive: ${messageOf(cause)}`, { cause });
}
