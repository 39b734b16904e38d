import { setMaxListeners } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Environment, Host, Observer } from "../model/host.ts";

export interface HostOptions {
  readonly env: Environment;
  readonly offline?: boolean;
  readonly cacheDir?: string;
  readonly concurrency?: number;
  readonly observer?: Observer;
  readonly signal?: AbortSignal;
}

/** `close` kills the run's child processes and removes its scratch folder. An abort of `signal` does so at once. */
export function openHost(options: HostOptions): Host & { close(): void } {
  options.signal?.throwIfAborted();
  // As renderers print it: only the native call spells out Windows' short names.
  const scratch = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), "wetdiff-")));
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const close = (): void => {
    options.signal?.removeEventListener("abort", close);
    controller.abort(options.signal?.reason);
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  };
  options.signal?.addEventListener("abort", close, { once: true });
  return {
    env: options.env,
    offline: options.offline ?? false,
    cacheDir: path.resolve(options.cacheDir ?? path.join(scratch, "cache")),
    scratch,
    concurrency: options.concurrency ?? os.availableParallelism(),
    signal: controller.signal,
    observer: options.observer ?? { task: () => () => {} },
    failedReads: new Set(),
    close,
  };
}
