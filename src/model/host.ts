export type Environment = Readonly<Record<string, string | undefined>>;

/** The machine that one run happens on. Only the entry points read `process.env`; all else is handed this. */
export interface Host {
  readonly env: Environment;
  /** No network: what needs it is skipped, though cached downloads may be used. */
  readonly offline: boolean;
  /** Outlives the run and may be shared with concurrent ones. With `--no-cache`, a folder inside `scratch`. */
  readonly cacheDir: string;
  /** An existing folder of this run's own, removed when it ends. */
  readonly scratch: string;
  /** How many renderers may run at once. */
  readonly concurrency: number;
  /** Aborted when the run ends or is cancelled, which kills its child processes. */
  readonly signal: AbortSignal;
  readonly observer: Observer;
  /** The git object ids of the files that this run could not read. */
  readonly failedReads: Set<string>;
}

/** Receives progress events, for the progress bar and `--timings`. */
export interface Observer {
  /** Announces a task (`stage` is "helm", "fetch", "check", ...); call the result when it is done. */
  task(stage: string, subject: string): () => void;
  /** Tells why an Application's objects are needed. */
  rendered?(application: string, reason: string): void;
}
