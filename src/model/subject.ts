import type { Fault, Location } from "../support/errors.ts";
import type { FieldPath } from "../support/json.ts";
import type { App, AppSet, Definition, Resource, Root } from "./fleet.ts";

/** What a finding is about. `locate` turns it into the line that caused it. */
export type Subject =
  /** A field of a rendered object; the whole object with an empty path. `app` is of the side that renders it. */
  | { readonly app: App; readonly resource: Resource; readonly path: FieldPath }
  /** A field of an Application, set or project, from the object's top, such as `["spec", "project"]`. */
  | { readonly definition: Definition; readonly path: FieldPath }
  /** Why something has no result. */
  | { readonly failed: App | AppSet | Root; readonly fault: Fault }
  /** Something of the base that the head lacks: the Application, or one object of it. */
  | { readonly removed: App; readonly resource?: Resource }
  | { readonly location: Location };
