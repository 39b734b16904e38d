/** A place in this repository. Lines count from 1. */
export interface Location {
  readonly file: string;
  readonly line: number;
}

/** The run cannot do its job: an unknown ref, a broken config. The message names the cause and the remedy. Exit 2. */
export class UsageError extends Error {}

/** What a source needs in a key of argocd-cm, such as `--enable-helm` in `kustomize.buildOptions`. */
export type NeededSetting = { readonly key: string; readonly value: string };

/** Argo CD would refuse this too, so it is the author's to fix. */
export class RefusedError extends Error {
  /** The file in the source's repository that the refusal names, if it names one. */
  readonly file: string | undefined;
  readonly line: number | undefined;
  /**
   * True if any Argo CD would refuse it. Otherwise the cause may be on our side: a renderer's version, a stand-in plugin,
   * or a setting that git lacks. That is likely when the base is refused too, since the base is running.
   */
  declare readonly isCertain?: boolean;
  /** Set when this setting would end the refusal. */
  declare readonly needs?: NeededSetting;

  constructor(message: string, options: { file?: string; line?: number; cause?: unknown } = {}) {
    super(message, { cause: options.cause });
    this.file = options.file;
    this.line = options.line;
  }
}

/** Marks a refusal as one that any Argo CD would make. */
export function certain(refusal: RefusedError, isCertain = true): RefusedError {
  return Object.assign(refusal, { isCertain });
}

/** Notes the argocd-cm setting that would end a refusal. */
export function needing(needs: NeededSetting | undefined, refusal: RefusedError): RefusedError {
  return Object.assign(refusal, { needs });
}

/** What wetdiff did not have. For an affected Application, every reason but `offline` fails the run. */
export type NotEvaluatedReason =
  "offline" | "network" | "credentials" | "binary" | "plugin" | "fixture" | "clusters" | "apis" | "limit" | "system";

/** Argo CD might well succeed, but wetdiff could not tell: never the author's fault, and never "no changes". */
export class NotEvaluatedError extends Error {
  readonly reason: NotEvaluatedReason;
  readonly remedy: string;

  constructor(message: string, options: { reason: NotEvaluatedReason; remedy: string; cause?: unknown }) {
    super(message, { cause: options.cause });
    this.reason = options.reason;
    this.remedy = options.remedy;
  }
}

/** Why one Application, set or root has no result. It never ends the run. */
export type Fault = RefusedError | NotEvaluatedError;

/** For `catch`: keeps a fault as a value, and rethrows anything else. */
export function asFault(error: unknown): Fault {
  if (error instanceof RefusedError || error instanceof NotEvaluatedError) return error;
  throw error;
}

/** What `compute` gives, or undefined where it meets a fault. */
export function unlessFault<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch (error) {
    asFault(error);
    return undefined;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
