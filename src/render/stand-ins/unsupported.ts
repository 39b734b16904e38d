import type { NotEvaluatedError } from "../../support/errors.ts";
import { pluginFault } from "../faults.ts";

/** For what only the real plugin could do. `what` completes "uses ...". */
export function unsupported(what: string): NotEvaluatedError {
  return pluginFault(`Its plugin is not declared, and uses ${what}`);
}
