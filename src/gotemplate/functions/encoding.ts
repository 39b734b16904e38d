import { fromBytes, toBytes, toByteString } from "../bytes.ts";
import { attempt, fail } from "../errors.ts";
import { formatJson, type JsonStyle } from "../format/json.ts";
import { fn, type Functions } from "../signature.ts";
import type { Value } from "../values.ts";

interface Encoding {
  readonly name: string;
  readonly alphabet: string;
  /** Characters in one padded group. */
  readonly group: number;
  /** How many of them can stand before the padding. */
  readonly partial: readonly number[];
}

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const BASE32: Encoding = { name: "base32", alphabet: `${LETTERS}234567`, group: 8, partial: [2, 4, 5, 7] };
const BASE64: Encoding = {
  name: "base64",
  alphabet: `${LETTERS}${LETTERS.toLowerCase()}0123456789+/`,
  group: 4,
  partial: [2, 3],
};

export function encodingFunctions(): Functions {
  const jsonOrNothing = (value: Value, style: JsonStyle): string =>
    attempt(
      () => formatJson(value, style),
      () => "",
    );
  const toRawJson = fn(["any"], (value) => formatJson(value, { raw: true }));
  return {
    b64enc: fn(["string"], (text) => toBytes(text).toString("base64")),
    b32enc: fn(["string"], (text) => encodeBase32(toBytes(text))),
    // sprig returns a decoding error as if it were the text.
    b64dec: fn(["string"], (text) => attempt(() => fromBytes(decodeBase64(text)), String)),
    b32dec: fn(["string"], (text) => attempt(() => fromBytes(decodeBase32(text)), String)),
    toJson: fn(["any"], (value) => jsonOrNothing(value, {})),
    toPrettyJson: fn(["any"], (value) => jsonOrNothing(value, { pretty: true })),
    toRawJson,
    mustToJson: fn(["any"], (value) => formatJson(value)),
    mustToPrettyJson: fn(["any"], (value) => formatJson(value, { pretty: true })),
    mustToRawJson: toRawJson,
    fromJson: fn(["string"], (text) =>
      attempt(
        () => parseJson(text),
        () => null,
      ),
    ),
    mustFromJson: fn(["string"], parseJson),
  };
}

export function decodeBase64(text: string): Buffer {
  checkEncoded(toByteString(text), BASE64);
  return Buffer.from(text, "base64");
}

function encodeBase32(bytes: Buffer): string {
  const bits = [...bytes].map((byte) => byte.toString(2).padStart(8, "0")).join("");
  const text = bits.replace(/.{1,5}/g, (five) => BASE32.alphabet.charAt(Number.parseInt(five.padEnd(5, "0"), 2)));
  return text.padEnd(Math.ceil(text.length / 8) * 8, "=");
}

function decodeBase32(text: string): Buffer {
  const joined = toByteString(text).replace(/[\r\n]/g, "");
  checkEncoded(joined, BASE32);
  const digits = [...joined.replaceAll("=", "")].map((digit) => BASE32.alphabet.indexOf(digit));
  const bits = digits.map((digit) => digit.toString(2).padStart(5, "0")).join("");
  return Buffer.from((bits.match(/.{8}/g) ?? []).map((eight) => Number.parseInt(eight, 2)));
}

/** Node decodes anything. Go wants the padding, skips only line breaks, and names the offset of the first fault. */
function checkEncoded(text: string, encoding: Encoding): void {
  const offset = findFault(text, encoding);
  if (offset !== undefined) fail(`illegal ${encoding.name} data at input byte ${offset}`);
}

function findFault(text: string, { alphabet, group, partial }: Encoding): number | undefined {
  const dataEnd = text.search(new RegExp(`[^${alphabet}\r\n]|$`));
  const filled = text.slice(0, dataEnd).replace(/[\r\n]/g, "").length % group;
  if (dataEnd === text.length) return filled ? dataEnd - filled : undefined;
  if (text[dataEnd] !== "=" || filled < 2) return dataEnd;
  const padding = new RegExp(`^(?:=[\r\n]*){1,${group - filled}}`).exec(text.slice(dataEnd))?.[0] ?? "";
  const end = dataEnd + padding.length;
  if (padding.replace(/[\r\n]/g, "").length < group - filled) return end === text.length ? end : end - 1;
  if (!partial.includes(filled)) return dataEnd;
  return end < text.length ? end : undefined;
}

function parseJson(text: string): Value {
  try {
    return JSON.parse(text) as Value;
  } catch {
    return fail("invalid JSON");
  }
}
