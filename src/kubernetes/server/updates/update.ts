import { type FieldPath, isObject, type JsonObject, valueAt } from "../../../support/json.ts";
import type { Field } from "../field.ts";
import type { ApplyMethod } from "../request.ts";

/** An object's two versions, decoded. Problems are raised on `after`. */
export interface Update {
  readonly before: Field;
  readonly after: Field;
  /** Both as their manifests have them, without defaults. */
  readonly written: readonly [before: JsonObject, after: JsonObject];
  readonly method: ApplyMethod;
  /** Whether the sync keeps the live value of this field. */
  isKept(path: FieldPath): boolean;
}

export type UpdateCheck = (update: Update) => void;

export const IMMUTABLE = "cannot change once the object exists";

/** In Go these are no pointers, so their zero is the same as their absence. */
const PLAIN_FIELDS = new Set(
  (
    "hostIPC hostNetwork hostPID hostPort initialDelaySeconds lun partition readOnly stdin stdinOnce tty value " +
    "metadata resources spec status"
  ).split(" "),
);
/** In these an empty string is a value. */
const STRING_MAPS = new Set(["annotations", "labels", "matchLabels", "nodeSelector", "parameters"]);

/** Refuses a change at or under each dotted path. */
export function frozen(...paths: string[]): UpdateCheck {
  return (update) => {
    for (const path of paths) refuseChange(update, path.split("."));
  };
}

/** Refuses the first difference under a path, passing over the places for which `isMutable` holds. */
export function refuseChange(
  update: Update,
  path: FieldPath,
  isMutable: (path: FieldPath) => boolean = () => false,
): void {
  const [first = "", ...rest] = path;
  const isExempt = (place: FieldPath): boolean =>
    update.isKept(place) || isMutable(place) || isLeftAlone(update, place);
  firstDifference(update.before.at(first, ...rest), update.after.at(first, ...rest), isExempt)?.refuse(IMMUTABLE);
}

/** An apply does not touch a field that neither manifest has, so its old default stays. */
function isLeftAlone({ method, written }: Update, path: FieldPath): boolean {
  return method !== "replace" && written.every((manifest) => valueAt(manifest, ...path) === undefined);
}

function firstDifference(before: Field, after: Field, isExempt: (path: FieldPath) => boolean): Field | undefined {
  if (before.value === after.value || isExempt(after.path)) return undefined;
  const keys = new Set([...after.items, ...before.items].flatMap(({ key }) => key ?? []));
  for (const key of keys) {
    const difference = firstDifference(before.at(key), after.at(key), isExempt);
    if (difference) return difference;
  }
  const areAlike =
    keys.size > 0 || (isObject(before.value) && isObject(after.value)) || (isZero(before) && isZero(after));
  return areAlike ? undefined : after;
}

function isZero({ value, key, parent }: Field): boolean {
  if (value === "")
    return key !== "storageClassName" && typeof key === "string" && !STRING_MAPS.has(String(parent.key));
  return value === undefined || (PLAIN_FIELDS.has(String(key)) && (!value || isObject(value)));
}
