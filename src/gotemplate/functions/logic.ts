import { fail } from "../errors.ts";
import { fn, type Functions } from "../signature.ts";
import { isDeepEqual, isTrue, kindOf, typeOf } from "../values.ts";

// Mirrors sprig v3.3.0: defaults.go, reflect.go.

/** sprig's defaults, flow control and reflection. */
export function logicFunctions(): Functions {
  return {
    default: fn(["any", "...any"], (fallback, [given]) => (isTrue(given) ? given : fallback)),
    empty: fn(["any"], (value) => !isTrue(value)),
    coalesce: fn(["...any"], (values) => values.find(isTrue) ?? null),
    all: fn(["...any"], (values) => values.every(isTrue)),
    any: fn(["...any"], (values) => values.some(isTrue)),
    ternary: fn(["any", "any", "bool"], (yes, no, condition) => (condition ? yes : no)),
    fail: fn(["string"], (reason) => fail(reason)),
    typeOf: fn(["any"], typeOf),
    typeIs: fn(["string", "any"], (type, value) => type === typeOf(value)),
    typeIsLike: fn(["string", "any"], (type, value) => [type, `*${type}`].includes(typeOf(value))),
    kindOf: fn(["any"], kindOf),
    kindIs: fn(["string", "any"], (kind, value) => kind === kindOf(value)),
    deepEqual: fn(["any", "any"], isDeepEqual),
  };
}
