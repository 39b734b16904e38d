import { dnsLabel, dnsSubdomain } from "../../names.ts";
import { parseCidr, parseIp } from "../addresses.ts";
import { isBase64, isDate } from "../formats.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiextensions-apiserver/pkg/apiserver/validation/formats.go.

const TIME = /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[+-]\d\d:\d\d)$/;
const DURATION = /^[-+]?0$|\d\.?\s*(ns|us|µs|ms|nano|micro|milli|[smhdw]\b|[smhdw]\d|sec|min|hr|hour|day|wk|week)/i;

function uuid(version: string): (text: string) => boolean {
  const pattern = new RegExp(`^[0-9a-f]{8}-?[0-9a-f]{4}-?${version}[0-9a-f]{3}-?[0-9a-f]{4}-?[0-9a-f]{12}$`, "i");
  return (text) => pattern.test(text);
}

/** A test for each `format`. Some are laxer than the server's, none stricter. The server ignores unknown formats. */
const FORMATS = new Map<string, (text: string) => boolean>(
  Object.entries({
    bsonobjectid: (text) => /^[0-9a-f]{24}$/i.test(text),
    byte: (text) => text !== "" && isBase64(text),
    cidr: (text) => parseCidr(text) !== undefined,
    date: isDate,
    datetime: (text) => {
      const [date = "", time = ""] = text.toLowerCase().split("t");
      return isDate(date) && TIME.test(time);
    },
    duration: (text) => DURATION.test(text),
    email: (text) => /.@./.test(text),
    hexcolor: (text) => /^#?([0-9a-f]{3}){1,2}$/i.test(text),
    hostname: (text) => text.length <= 255 && /^(?![-.])(?!.*\.\.)[-.\p{L}\p{S}\d]+$/u.test(text),
    ipv4: (text) => parseIp(text) !== undefined && text.includes("."),
    ipv6: (text) => parseIp(text) !== undefined && text.includes(":"),
    mac: (text) => /^([0-9a-f]{2}[:-]){5,19}[0-9a-f]{2}$|^([0-9a-f]{4}\.){2,9}[0-9a-f]{4}$/i.test(text),
    uri: (text) => /^([a-z][-+.a-z0-9]*:|\/|\*$)/i.test(text),
    uuid: uuid("[0-9a-f]"),
    uuid3: uuid("3"),
    uuid4: uuid("4"),
    uuid5: uuid("5"),
  } satisfies Record<string, (text: string) => boolean>),
);

const NAME_FORMATS = new Map([
  ["k8s-short-name", dnsLabel],
  ["k8s-long-name", dnsSubdomain],
]);

export function hasFormat(text: string, format: string, release: number): boolean {
  if (release >= 34 && NAME_FORMATS.get(format)?.(text)) return false;
  return FORMATS.get(format.replaceAll("-", ""))?.(text) ?? true;
}
