import { isIPv6 } from "node:net";
import type { Syntax } from "../names.ts";

// Mirrors Kubernetes v1.34: staging/src/k8s.io/apimachinery/pkg/util/validation/ip.go.
// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

/** An address with the length of its prefix; a lone address has the full length. */
export interface IpNetwork {
  readonly family: 4 | 6;
  readonly address: bigint;
  readonly prefix: number;
}

export const ipAddress: Syntax = (text) => (parseIp(text) ? undefined : "must be an IP address, such as 192.0.2.7");
export const cidr: Syntax = (text) => (parseCidr(text) ? undefined : "must be a CIDR range, such as 192.0.2.0/24");

/** Like Kubernetes, it takes IPv4 numbers with leading zeros as decimal. */
export function parseIp(text: string): IpNetwork | undefined {
  if (/^\d+\.\d+\.\d+\.\d+$/.test(text)) {
    const bytes = text.split(".").map(Number);
    return bytes.every((byte) => byte < 256) ? { family: 4, address: join(bytes, 8n), prefix: 32 } : undefined;
  }
  if (!isIPv6(text) || text.includes("%")) return undefined;
  // The URL parser rewrites a dotted tail as groups.
  const halves = new URL(`http://[${text}]`).hostname.slice(1, -1).split("::");
  const [head = [], tail = []] = halves.map((half) =>
    (half ? half.split(":") : []).map((group) => parseInt(group, 16)),
  );
  const groups = [...head, ...new Array<number>(8 - head.length - tail.length).fill(0), ...tail];
  return { family: 6, address: join(groups, 16n), prefix: 128 };
}

export function parseCidr(text: string): IpNetwork | undefined {
  const [, address = "", prefix] = /^([^/]+)\/(\d+)$/.exec(text) ?? [];
  const ip = parseIp(address);
  return ip && Number(prefix) <= ip.prefix ? { ...ip, prefix: Number(prefix) } : undefined;
}

export function contains(outer: IpNetwork, inner: IpNetwork): boolean {
  const hostBits = BigInt((outer.family === 4 ? 32 : 128) - outer.prefix);
  return (
    outer.family === inner.family &&
    inner.prefix >= outer.prefix &&
    outer.address >> hostBits === inner.address >> hostBits
  );
}

const SPECIAL = [
  "0.0.0.0/32",
  "::/128",
  "127.0.0.0/8",
  "::1/128",
  "169.254.0.0/16",
  "fe80::/10",
  "224.0.0.0/24",
  "ff02::/16",
];

/** An address that traffic can be sent to from another node. */
export function reachableIpAddress(text: string): string | undefined {
  const ip = parseIp(text);
  const isSpecial = ip && SPECIAL.map(parseCidr).some((range) => range && contains(range, ip));
  return isSpecial ? "must not be an unspecified, loopback or link-local address" : ipAddress(text);
}

function join(parts: readonly number[], width: bigint): bigint {
  return parts.reduce((sum, part) => (sum << width) | BigInt(part), 0n);
}
