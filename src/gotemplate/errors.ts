/** `limit` means that one of wetdiff's own limits was exceeded, where Go would carry on. */
export type TemplateErrorKind = "parse" | "execute" | "missing-key" | "limit";

export class TemplateError extends Error {
  readonly kind: TemplateErrorKind;
  /** Within the template's text, from 1. */
  readonly line: number;

  constructor(message: string, options: { kind: TemplateErrorKind; line: number; cause?: unknown }) {
    super(message, { cause: options.cause });
    this.kind = options.kind;
    this.line = options.line;
  }
}

/** Why an action failed, before its place in the template is known. */
export class ActionError extends Error {
  readonly kind: TemplateErrorKind;

  constructor(reason: string, kind: TemplateErrorKind = "execute") {
    super(reason);
    this.kind = kind;
  }
}

/** Stops the template. The reasons are worded as Go's, which users will have met in Argo CD. */
export function fail(reason: string, kind?: TemplateErrorKind): never {
  throw new ActionError(reason, kind);
}

/** What `compute` gives, or the fallback where it fails: many sprig functions swallow their errors. */
export function withFallback<T>(compute: () => T, fallback: (reason: string) => T): T {
  try {
    return compute();
  } catch (error) {
    if (error instanceof ActionError && error.kind === "execute") return fallback(error.message);
    throw error;
  }
}

/** Turns an ActionError into a TemplateError with its line. Any other error is a bug, and is returned as it is. */
export function locateError(error: unknown, place: { text: string; offset: number; action?: string }): unknown {
  // The engine runs out of stack on a map that holds itself, and refuses strings and lists beyond its own limits.
  const failure = error instanceof RangeError ? new ActionError("a value is too large or too deep", "limit") : error;
  if (!(failure instanceof ActionError)) return error;
  const line = place.text.slice(0, place.offset).split("\n").length;
  const action = place.action === undefined ? "" : ` at <${place.action}>:`;
  return new TemplateError(`template: line ${line}:${action} ${failure.message}`, {
    kind: failure.kind,
    line,
    cause: error,
  });
}
