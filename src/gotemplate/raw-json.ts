import { formatJson } from "./format/json.ts";
import { fn } from "./signature.ts";
import { type Methods, Struct, type Value } from "./values.ts";

/** Kubernetes' `apiextensionsv1.JSON`, whose one field holds bytes. It prints as those, and `toJson` gives the value. */
export class RawJson extends Struct {
  readonly type = "v1.JSON";
  readonly kind = "struct";
  readonly #value: Value;

  constructor(value: unknown) {
    super();
    this.#value = value as Value;
  }

  toString(): string {
    return `{[${[...Buffer.from(formatJson(this.#value))].join(" ")}]}`;
  }

  toData(): Value {
    return this.#value;
  }

  override methods(): Methods {
    return { Raw: fn([], () => formatJson(this.#value)) };
  }
}
