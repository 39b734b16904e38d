import { RefusedError } from "../support/errors.ts";
import type { FieldPath } from "../support/json.ts";

/** A refusal of one field of an Application or ApplicationSet. */
export class FieldError extends RefusedError {
  /** From the object's top. */
  readonly path: FieldPath;

  constructor(path: FieldPath, message: string, options: { cause?: unknown } = {}) {
    super(message, options);
    this.path = path;
  }
}
