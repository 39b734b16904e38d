import { RefusedError } from "../model/errors.ts";
import type { FieldPath } from "../model/json.ts";

/** A refusal of one field of an Application or ApplicationSet. */
export class FieldError extends RefusedError {
  /** From the object's top. */
  readonly path: FieldPath;

  constructor(path: FieldPath, message: string, options: { cause?: unknown } = {}) {
    super(message, options);
    this.path = path;
  }
}

/** Such as `spec.sources[1].path`. */
export function formatFieldPath(path: FieldPath): string {
  return path.map((step, index) => (typeof step === "number" ? `[${step}]` : index ? `.${step}` : step)).join("");
}
