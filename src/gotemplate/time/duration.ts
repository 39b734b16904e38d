import { fail } from "../errors.ts";
import { fitsInt64 } from "../numbers.ts";

// Go's time.Duration, in nanoseconds.
// Mirrors Go 1.26: src/time/format.go, src/time/time.go.

export const MILLISECOND = 1_000_000n;
export const SECOND = 1000n * MILLISECOND;
export const MINUTE = 60n * SECOND;
export const HOUR = 60n * MINUTE;
export const DAY = 24n * HOUR;

const UNITS = new Map(
  Object.entries({ ns: 1n, us: 1000n, µs: 1000n, μs: 1000n, ms: MILLISECOND, s: SECOND, m: MINUTE, h: HOUR }),
);

/** Such as `-1h30m` or `1.5s`. There is no unit of days. */
export function parseDuration(text: string): bigint {
  const refuse = (): never => fail(`time: invalid duration "${text}"`);
  const unsigned = text.replace(/^[+-]/, "");
  if (unsigned === "0") return 0n;
  let size = 0n;
  for (const part of unsigned.split(/(?<=[^\d.])(?=[\d.])/)) {
    const [, whole = "", fraction = "", name = ""] = /^(?=\.?\d)(\d*)(?:\.(\d*))?([^\d.]+)$/.exec(part) ?? refuse();
    size += (BigInt(whole + fraction) * (UNITS.get(name) ?? refuse())) / 10n ** BigInt(fraction.length);
  }
  const duration = text.startsWith("-") ? -size : size;
  return fitsInt64(duration) ? duration : refuse();
}

export function formatDuration(duration: bigint): string {
  if (duration < 0n) return `-${formatDuration(-duration)}`;
  if (duration === 0n) return "0s";
  if (duration < 1000n) return `${duration}ns`;
  if (duration < MILLISECOND) return `${inUnits(duration, 1000n)}µs`;
  if (duration < SECOND) return `${inUnits(duration, MILLISECOND)}ms`;
  const hours = duration >= HOUR ? `${duration / HOUR}h` : "";
  const minutes = duration >= MINUTE ? `${(duration % HOUR) / MINUTE}m` : "";
  return `${hours}${minutes}${inUnits(duration % MINUTE, SECOND)}s`;
}

/** The greatest multiple of the unit that is not above the value. */
export function floorTo(value: bigint, unit: bigint): bigint {
  return value - (((value % unit) + unit) % unit);
}

export function roundTo(value: bigint, unit: bigint): bigint {
  return floorTo(value + unit / 2n, unit);
}

function inUnits(duration: bigint, unit: bigint): string {
  const fraction = String(unit + (duration % unit))
    .slice(1)
    .replace(/0+$/, "");
  return `${duration / unit}${fraction && "."}${fraction}`;
}
