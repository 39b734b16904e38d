import { fromBytes, toBytes, toByteString } from "../bytes.ts";
import { fail, withFallback } from "../errors.ts";
import { formatJson, type JsonStyle } from "../format/json.ts";
import { spend } from "../limits.ts";
import { fn, type Functions } from "../signature.ts";
import type { Value } from "../values.ts";

// Mirrors sprig v3.3.0: strings.go, defaults.go.

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

export function encodingFunctions(): Functions {
  const jsonOrNothing = (value: Value, style: JsonStyle): string =>
    withFallback(
      () => formatJson(value, style),
      () => "",
    );
  const toRawJson = fn(["any"], (value) => formatJson(value, { raw: true }));
  return {
    b64enc: fn(["string"], (text) => toBytes(text).toString("base64")),
    b32enc: fn(["string"], (text) => encodeBase32(toBytes(text))),
    // sprig returns a decoding error as if it were the text.
    b64dec: fn(["string"], (text) => withFallback(() => fromBytes(decodeBase64(text)), String)),
    b32dec: fn(["string"], (text) => withFallback(() => fromBytes(decodeBase32(text)), String)),
    toJson: fn(["any"], (value) => jsonOrNothing(value, {})),
    toPrettyJson: fn(["any"], (value) => jsonOrNothing(value, { pretty: true })),
    toRawJson,
    mustToJson: fn(["any"], (value) => formatJson(value)),
    mustToPrettyJson: fn(["any"], (value) => formatJson(value, { pretty: true })),
    mustToRawJson: toRawJson,
    fromJson: fn(["string"], (text) =>
      withFallback(
        () => parseJson(text),
        () => null,
      ),
    ),
    mustFromJson: fn(["string"], parseJson),
  };
}

// Node decodes anything. Go wants the padding, skips only line breaks, and names the offset of the first fault.

export function decodeBase64(text: string): Buffer {
  const [whole = "", data = "", padding = ""] = /^([A-Za-z\d+/\r\n]*)((?:=[\r\n]*)?(?:=[\r\n]*)?)/.exec(text) ?? [];
  const refuse = (offset: number): never => fail(`illegal base64 data at input byte ${offset}`);
  const length = toByteString(text).length;
  const filled = withoutBreaks(data).length % 4;
  const pads = withoutBreaks(padding).length;
  if (data.length === length && filled) refuse(length - filled);
  if (data.length < length && (filled < 2 || !pads)) refuse(data.length);
  if (filled + pads > 4) refuse(data.length + padding.lastIndexOf("="));
  if (filled && filled + pads < 4) refuse(whole.length === length ? length : whole.length - 1);
  return whole.length < length ? refuse(whole.length) : Buffer.from(text, "base64");
}

function decodeBase32(text: string): Buffer {
  const [, data = "", rest = ""] = /^([A-Z2-7]*)([^]*)$/.exec(withoutBreaks(toByteString(text))) ?? [];
  const refuse = (offset: number): never => fail(`illegal base32 data at input byte ${offset}`);
  const filled = data.length % 8;
  if (!rest && filled) refuse(data.length - filled);
  if (rest) {
    const pads = rest.search(/[^=]|$/);
    if (!pads || filled < 2 || rest.length > 8) refuse(data.length);
    if (filled + rest.length < 8) refuse(data.length + rest.length);
    if (filled + pads < 8) refuse(data.length + pads - 1);
    if (filled % 3 === 0) refuse(data.length);
  }
  spend(data.length * 4);
  const bits = data.replace(/./g, (digit) => BASE32.indexOf(digit).toString(2).padStart(5, "0"));
  return Buffer.from((bits.match(/.{8}/g) ?? []).map((eight) => Number.parseInt(eight, 2)));
}

function encodeBase32(bytes: Buffer): string {
  spend(bytes.length * 4);
  const bits = [...bytes].map((byte) => byte.toString(2).padStart(8, "0")).join("");
  const text = bits.replace(/.{1,5}/g, (five) => BASE32.charAt(Number.parseInt(five.padEnd(5, "0"), 2)));
  return text.padEnd(Math.ceil(text.length / 8) * 8, "=");
}

function withoutBreaks(text: string): string {
  return text.replace(/[\r\n]/g, "");
}

function parseJson(text: string): Value {
  try {
    return JSON.parse(text) as Value;
  } catch {
    return fail("invalid JSON");
  }
}
