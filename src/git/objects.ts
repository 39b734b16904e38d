import { NotEvaluatedError } from "../model/errors.ts";
import { MAX_BLOB_BYTES } from "../model/limits.ts";
import { once } from "../model/memo.ts";
import { startProcess } from "../system/process.ts";
import { gitEnvironment, type GitOptions } from "./command.ts";

export interface GitObject {
  readonly id: string;
  /** Undefined when it is larger than the limit. */
  readonly content: Buffer | undefined;
}

/** Looks an object up by any name that git knows. Undefined when the repository lacks it. */
export type ObjectReader = (name: string) => Promise<GitObject | undefined>;

interface Request {
  resolve(object: GitObject | undefined): void;
  reject(error: Error): void;
}

/** All reads go through one `git cat-file`, which starts on first use and ends with the run. */
export function openObjectReader(options: GitOptions): ObjectReader {
  const waiting: (Request | undefined)[] = [];
  let answered = 0;
  let unsent = "";
  let failure: Error | undefined;

  const child = once(() => {
    const { cwd, host } = options;
    const git = startProcess("git", ["cat-file", "--batch"], {
      cwd,
      env: gitEnvironment(options),
      signal: host.signal,
    });
    let stderr = "";
    const fail = (): void => {
      failure = new NotEvaluatedError(`git stopped reading objects: ${stderr.trim() || "it was killed"}`, {
        lack: "system",
        remedy: "Check the clone with `git fsck`, and run again.",
      });
      for (const request of waiting.splice(answered)) request?.reject(failure);
    };
    git.stderr.on("data", (chunk: Buffer) => (stderr += chunk.toString()));
    git.stdout.on(
      "data",
      parseReplies((object) => {
        waiting[answered]?.resolve(object);
        waiting[answered++] = undefined;
      }),
    );
    return git.on("error", fail).on("close", fail);
  });

  const send = (): void => {
    child().stdin.write(unsent);
    unsent = "";
  };

  return (name) =>
    new Promise((resolve, reject) => {
      if (failure) return reject(failure);
      if (/[\r\n]/.test(name)) return resolve(undefined);
      child();
      // One write for all that is asked in this turn.
      if (!unsent) process.nextTick(send);
      unsent += `${name}\n`;
      waiting.push({ resolve, reject });
    });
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
        emit({ id: body.id, content: body.content });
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
