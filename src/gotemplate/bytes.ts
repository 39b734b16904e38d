import { isUtf8 } from "node:buffer";

// Go's strings are bytes, and `trunc` or `b64dec` can leave some that are not UTF-8. We hold each such byte as the lone
// surrogate U+DC00 + byte, so that it survives until the output is written.

const INVALID_BYTE = /([\udc80-\udcff])/u;
const MULTIBYTE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

export function toBytes(text: string): Buffer {
  if (!INVALID_BYTE.test(text)) return Buffer.from(text);
  const parts = text.split(INVALID_BYTE);
  return Buffer.concat(parts.map((part, i) => (i % 2 ? Buffer.of(part.charCodeAt(0) & 0xff) : Buffer.from(part))));
}

export function fromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(MULTIBYTE, (sequence) => {
    const part = Buffer.from(sequence, "latin1");
    return isUtf8(part) ? part.toString() : String.fromCharCode(...[...part].map((byte) => 0xdc00 + byte));
  });
}

/** The text with one character for each of its bytes, so that lengths and offsets are Go's. */
export function toByteString(text: string): string {
  return /^[\0-\x7f]*$/.test(text) ? text : toBytes(text).toString("latin1");
}

export function fromByteString(bytes: string): string {
  return /^[\0-\x7f]*$/.test(bytes) ? bytes : fromBytes(Buffer.from(bytes, "latin1"));
}

/** Bytes that are not UTF-8 become U+FFFD, as they do when Argo CD writes the Application as JSON. */
export function toValidText(text: string): string {
  return INVALID_BYTE.test(text) ? fromBytes(toBytes(text)).replace(/\p{Cs}/gu, "\ufffd") : text;
}

/** Go's order of strings, which differs from JavaScript's only beyond U+D7FF. */
export function compareStrings(a: string, b: string): number {
  if (/[\ud800-\uffff]/.test(a) || /[\ud800-\uffff]/.test(b)) return Buffer.compare(toBytes(a), toBytes(b));
  return a < b ? -1 : Number(a > b);
}

export function hex(code: number, digits: number): string {
  return code.toString(16).padStart(digits, "0");
}
