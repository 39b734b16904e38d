// A chart may check a value that SOPS encrypted, and refuse the ciphertext that stands in for it.

import { parseYaml } from "../../kubernetes/yaml/index.ts";
import { asFault, RefusedError, unlessFault } from "../../support/errors.ts";
import { scalarsIn } from "../../support/fields.ts";
import type { FieldPath, Json } from "../../support/json.ts";
import { once } from "../../support/memo.ts";
import { hashOf } from "../../system/hash.ts";
import type { RenderUnit, Source } from "../contract.ts";
import { type Input, textOf } from "../inputs.ts";
import { replacingScalars, plaintextShapeOf } from "../sops.ts";
import { forFurtherRender } from "../task.ts";
import { type Values, valuesInput } from "./values.ts";

type UnitOf = (source: Source, values: Values) => Promise<RenderUnit>;

/** A shorter made-up value could stay the same when its ciphertext changes. */
const MIN_MADE_UP_LENGTH = 8;
const SCHEMA_ERROR = "values don't meet the spec";
/** The field of each of a schema's complaints: `- at '/a/b':`, or before Helm 3.18.5, `- a.b:`. */
const FIELD_IN_SCHEMA_ERROR = / - (?:at '\/?([^']*)'|([^\s:]+)): (?!validation failed|'\w+Of' failed)/g;

/**
 * The chart's render. If the chart refuses it, it is tried without the chart's schema, provided that this complains only
 * of encrypted values, and then with letters and digits of each encrypted string's real length.
 */
export async function acceptingCiphertext(source: Source, values: Values, unitOf: UnitOf): Promise<RenderUnit> {
  const first = await unitOf(source, values);
  if (source.reads.standIns.size === 0) return first;
  const encrypted = await Promise.all(values.layers.map(encryptedFieldsIn));
  const fields = encrypted.flat();
  if (fields.length === 0) return first;

  const accepted = once(async (): Promise<RenderUnit> => {
    const refusal = await refusalOf(first);
    if (!refusal) return first;
    const skipSchemaValidation = source.spec.helm?.skipSchemaValidation || blamesOnly(refusal, fields);
    const spec = { ...source.spec, helm: { ...source.spec.helm, skipSchemaValidation } };
    const again = forFurtherRender({ ...source, spec });
    const unchecked = await unitOf(again, values);
    if (!(await refusalOf(unchecked))) return unchecked;
    const layers = values.layers.map(async (file, at) => (encrypted[at]?.length ? withMadeUpStrings(file) : file));
    return unitOf(again, { ...values, layers: await Promise.all(layers) });
  });
  return {
    ...first,
    render: async (only) => (await accepted()).render(only),
    variants: first.variants && (async () => (await (await accepted()).variants?.()) ?? []),
    reordered: first.reordered && (async () => accepted().then((unit) => unit.reordered?.() ?? unit.render())),
  };
}

async function refusalOf(unit: RenderUnit): Promise<RefusedError | undefined> {
  const result = await unit.render().catch(asFault);
  return result instanceof RefusedError ? result : undefined;
}

async function encryptedFieldsIn(file: Input): Promise<FieldPath[]> {
  const text = await textOf(file);
  const document = text.includes("ENC[") ? unlessFault(() => parseYaml(text)) : undefined;
  return scalarsIn(document).flatMap(({ path, value }) => (plaintextShapeOf(value) ? [path] : []));
}

/** A subchart's schema names a field from the subchart's own values. A message that was cut short may blame more. */
function blamesOnly({ message }: RefusedError, fields: readonly FieldPath[]): boolean {
  const blamed = [...message.matchAll(FIELD_IN_SCHEMA_ERROR)].map(
    ([, pointer, dotted]) => pointer?.replaceAll("/", ".") ?? dotted,
  );
  const namesOf = (field: FieldPath): FieldPath[] => [
    field,
    ...field.flatMap((chart, at) => (message.includes(` ${chart}: - `) ? [field.slice(at + 1)] : [])),
  ];
  const encrypted = new Set(fields.flatMap(namesOf).map((field) => field.join(".")));
  const isEncrypted = (name: string | undefined): boolean => Boolean(name && encrypted.has(name));
  return message.includes(SCHEMA_ERROR) && !message.endsWith("…") && blamed.length > 0 && blamed.every(isEncrypted);
}

async function withMadeUpStrings(file: Input): Promise<Input> {
  const madeUp = (value: Json): Json => {
    const { type, length = 0 } = plaintextShapeOf(value) ?? {};
    if (type !== "str" || length < MIN_MADE_UP_LENGTH) return value;
    // The first letter keeps YAML from reading it as a number.
    return "x".padEnd(length, hashOf(value));
  };
  return { ...valuesInput(file.path, replacingScalars(parseYaml(await textOf(file)), madeUp)), fetched: file.fetched };
}
