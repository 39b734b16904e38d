import { NotEvaluatedError } from "../support/errors.ts";
import { MAX_BLOB_BYTES } from "../support/limits.ts";
import { startProcess } from "../system/process.ts";
import { causeIn, gitEnvironment, type GitOptions, runGit } from "./command.ts";

export interface GitObject {
  readonly id: string;
  readonly size: number;
  /** Undefined when it is larger than the limit. */
  readonly content: Buffer | undefined;
}

/** Looks an object up by any name that git knows. Undefined when the repository lacks it. Throws if git cannot tell. */
export type ObjectReader = (name: string) => Promise<GitObject | undefined>;

interface Request {
  readonly name: string;
  resolve(object: GitObject | undefined): void;
  reject(error: Error): void;
}

/** After so many, the clone's objects are listed, so that each further missing one does not cost a process. */
const RESTARTS_BEFORE_LISTING = 10;
const OBJECT_ID = /^(?:[\da-f]{40}|[\da-f]{64})$/;

/**
 * All reads go through one `git cat-file`, which starts on first use and ends with the run. Git exits at an object that is
 * damaged, or that a partial clone cannot fetch. That one read then fails, and a new process answers the rest.
 */
export function openObjectReader(options: GitOptions): ObjectReader {
  const { cwd, host } = options;
  const unsent: Request[] = [];
  let git: ((requests: readonly Request[]) => void) | undefined;
  let restarts = 0;
  let listing: Promise<Set<string> | undefined> | undefined;

  function start(): (requests: readonly Request[]) => void {
    const child = startProcess("git", ["cat-file", "--batch"], {
      cwd,
      env: gitEnvironment(options),
      signal: host.signal,
    });
    const waiting: (Request | undefined)[] = [];
    let answered = 0;
    let stderr = "";
    const write = (requests: readonly Request[]): void => {
      for (const request of requests) waiting.push(request);
      child.stdin.write(requests.map(({ name }) => `${name}\n`).join(""));
    };
    const onEnd = (): void => {
      if (git !== write) return;
      git = undefined;
      const [current, ...rest] = waiting.slice(answered) as Request[];
      const failure = readFailure(stderr);
      current?.reject(failure);
      // A process that never started says nothing about any one object.
      if (host.signal.aborted || child.pid === undefined) return rest.forEach((request) => request.reject(failure));
      if (++restarts === RESTARTS_BEFORE_LISTING) listing = presentObjects(options);
      rest.forEach(enqueue);
    };
    child.stderr.on("data", (chunk: Buffer) => (stderr += chunk.toString()));
    child.stdout.on(
      "data",
      parseReplies((object) => {
        waiting[answered]?.resolve(object);
        waiting[answered++] = undefined;
      }),
    );
    child.on("error", onEnd).on("close", onEnd);
    return write;
  }

  /** One write for all that is asked in this turn. */
  function enqueue(request: Request): void {
    if (unsent.push(request) === 1) process.nextTick(() => void send());
  }

  async function send(): Promise<void> {
    const present = await listing;
    const requests: Request[] = [];
    for (const request of unsent.splice(0)) {
      if (host.signal.aborted) request.reject(readFailure(""));
      else if (present && OBJECT_ID.test(request.name) && !present.has(request.name)) request.resolve(undefined);
      else requests.push(request);
    }
    if (requests.length > 0) (git ??= start())(requests);
  }

  return async (name) =>
    /[\r\n]/.test(name) ? undefined : new Promise((resolve, reject) => enqueue({ name, resolve, reject }));
}

function readFailure(stderr: string): NotEvaluatedError {
  // The error of a failed fetch comes first, and that of `git cat-file` last.
  const cause = stderr.trim() ? causeIn(stderr.trim().split("\n").at(-1) ?? "") : "it was killed";
  return new NotEvaluatedError(`git stopped reading objects: ${cause}`, {
    reason: "system",
    remedy: "Check the clone with `git fsck`, and run again.",
  });
}

/** The ids of all that the clone holds. Undefined if git cannot list them, and each is then asked for as before. */
async function presentObjects(options: GitOptions): Promise<Set<string> | undefined> {
  const args = ["cat-file", "--batch-check=%(objectname)", "--batch-all-objects", "--unordered"];
  const listed = await runGit(args, options).catch(() => undefined);
  return listed?.code === 0 ? new Set(listed.stdout.toString().split("\n")) : undefined;
}

/** Each reply is `ID TYPE SIZE`, a newline, the content and a newline; or one line that says why there is none. */
function parseReplies(emit: (object: GitObject | undefined) => void): (chunk: Buffer) => void {
  let header = "";
  let body: { id: string; size: number; read: number; content: Buffer | undefined } | undefined;
  return (chunk) => {
    for (let at = 0; at < chunk.length;) {
      if (body) {
        const taken = Math.min(body.size + 1 - body.read, chunk.length - at);
        if (body.content) chunk.copy(body.content, body.read, at, at + taken);
        at += taken;
        body.read += taken;
        if (body.read <= body.size) return;
        emit({ id: body.id, size: body.size, content: body.content });
        body = undefined;
        continue;
      }
      const end = chunk.indexOf(0x0a, at);
      header += chunk.toString("latin1", at, end < 0 ? chunk.length : end);
      if (end < 0) return;
      const [, id, digits] = /^([0-9a-f]+) \w+ (\d+)$/.exec(header) ?? [];
      const size = Number(digits);
      if (id) body = { id, size, read: 0, content: size > MAX_BLOB_BYTES ? undefined : Buffer.allocUnsafe(size) };
      else emit(undefined);
      [header, at] = ["", end + 1];
    }
  };
}
