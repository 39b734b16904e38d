import { type FieldPath, isObject, type Json, valueAt } from "../../support/json.ts";
import type { Problem } from "./problem.ts";

/** The state of validating one object. */
export interface Validation {
  /** The cluster's minor version: 34 is 1.34. */
  readonly release: number;
  readonly hasOwnNodePortRange?: boolean;
  readonly problems: Problem[];
}

/** A field of a decoded object, set or not. A check reads it and its neighbours, and reports problems on it. */
export class Field {
  readonly value: Json | undefined;
  readonly validation: Validation;
  readonly #parent: Field | undefined;
  readonly key: string | number | undefined;

  constructor(value: Json | undefined, validation: Validation, parent?: Field, key?: string | number) {
    this.value = value;
    this.validation = validation;
    this.#parent = parent;
    this.key = key;
  }

  get parent(): Field {
    return this.#parent ?? this;
  }

  get root(): Field {
    return this.#parent?.root ?? this;
  }

  get path(): FieldPath {
    return this.key === undefined ? [] : [...this.parent.path, this.key];
  }

  get release(): number {
    return this.validation.release;
  }

  /** Go cannot tell an empty string from a missing one, unless the field is a pointer. */
  get isSet(): boolean {
    return this.value !== undefined && this.value !== "";
  }

  get text(): string {
    return typeof this.value === "string" ? this.value : "";
  }

  get number(): number | undefined {
    return typeof this.value === "number" || typeof this.value === "bigint" ? Number(this.value) : undefined;
  }

  /** A decoded quantity, in billionths. */
  get quantity(): bigint | undefined {
    return typeof this.value === "bigint" ? this.value : undefined;
  }

  /** A list's items, or a map's values. */
  get items(): Field[] {
    const { value } = this;
    if (Array.isArray(value)) return value.map((item, index) => new Field(item, this.validation, this, index));
    return isObject(value) ? Object.keys(value).map((key) => new Field(value[key], this.validation, this, key)) : [];
  }

  at(key: string | number, ...further: FieldPath): Field {
    const child = new Field(valueAt(this.value, key), this.validation, this, key);
    return further.length === 0 ? child : further.reduce<Field>((field, step) => field.at(step), child);
  }

  /** The closest map around this field that has the key, else the whole object. */
  nearestWith(key: string): Field {
    return this.at(key).isSet ? this : (this.#parent?.nearestWith(key) ?? this);
  }

  /** One field of each item. */
  pluck(key: string): Field[] {
    return this.items.map((item) => item.at(key));
  }

  /** The texts of one field of each item. */
  textsAt(key: string): Set<string> {
    return new Set(this.pluck(key).map(({ text }) => text));
  }

  is(...values: readonly Json[]): boolean {
    return this.value !== undefined && values.includes(this.value);
  }

  /** The problems that a check finds on this field, without recording them. */
  dryRun(check: (field: Field) => void): Problem[] {
    const validation: Validation = { ...this.validation, problems: [] };
    check(new Field(this.value, validation, this.#parent, this.key));
    return validation.problems;
  }

  refuse(requirement: string, about: Problem["about"] = "value", sort?: Problem["sort"]): void {
    this.validation.problems.push({ path: this.path, requirement, about, refused: true, sort });
  }

  /** Reports a value that the server refuses on create, but may accept on update. */
  refuseCreation(requirement: string, isWaivedOver: Problem["isWaivedOver"] = () => true): void {
    this.validation.problems.push({ path: this.path, requirement, about: "value", refused: true, isWaivedOver });
  }

  /** Reports a value that the server accepts, though it cannot work. */
  warn(requirement: string): void {
    this.validation.problems.push({ path: this.path, requirement, about: "value", refused: false });
  }
}
