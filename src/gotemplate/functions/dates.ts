import { withFallback } from "../errors.ts";
import { fn, type Functions } from "../signature.ts";
import { DAY, formatDuration, HOUR, MINUTE, parseDuration, roundTo, SECOND } from "../time/duration.ts";
import { formatTime } from "../time/format.ts";
import { type Moment, UTC, ZERO_TIME } from "../time/moment.ts";
import { parseTime } from "../time/parse.ts";
import { Time } from "../time/time.ts";
import { zoneAt } from "../time/zones.ts";
import { integerOf, typeOf, type Value } from "../values.ts";
import { parseDecimalInt64 } from "./conversion.ts";

// Mirrors sprig v3.3.0: date.go.

/** A fixed `now`: with the real time, every pull request would seem to change its output. Argo CD runs in UTC. */
const NOW: Moment = { nanoseconds: BigInt(Date.UTC(2026, 0, 1) / 1000) * SECOND, zone: UTC };

const ROUNDING_UNITS = Object.entries({ y: 365n * DAY, mo: 30n * DAY, d: DAY, h: HOUR, m: MINUTE, s: SECOND });

export function dateFunctions(): Functions {
  const dateInZone = fn(["string", "any", "string"], formatDate);
  const dateModify = fn(["string", "time.Time"], (span, time) => (time as Time).plus(durationOrZero(span)));
  const mustDateModify = fn(["string", "time.Time"], (span, time) => (time as Time).plus(parseDuration(span)));
  return {
    now: fn([], () => new Time(NOW)),
    date: fn(["string", "any"], (layout, date) => formatDate(layout, date, "UTC")),
    dateInZone,
    date_in_zone: dateInZone,
    htmlDate: fn(["any"], (date) => formatDate("2006-01-02", date, "UTC")),
    htmlDateInZone: fn(["any", "string"], (date, zone) => formatDate("2006-01-02", date, zone)),
    dateModify,
    date_modify: dateModify,
    mustDateModify,
    must_date_modify: mustDateModify,
    toDate: fn(
      ["string", "string"],
      (layout, text) =>
        new Time(
          withFallback(
            () => parseTime(layout, text),
            () => ZERO_TIME,
          ),
        ),
    ),
    mustToDate: fn(["string", "string"], (layout, text) => new Time(parseTime(layout, text))),
    unixEpoch: fn(["time.Time"], (time) => String((time as Time).unix(SECOND))),
    ago: fn(["any"], (date) => formatDuration(roundTo(NOW.nanoseconds - instantOf(date), SECOND))),
    // These two accept only a string or an int64, so a literal number, which is an int, counts as zero.
    duration: fn(["any"], (value) => {
      const seconds = typeof value === "string" ? parseDecimalInt64(value) : typeof value === "bigint" ? value : 0n;
      return formatDuration(BigInt.asIntN(64, seconds * SECOND));
    }),
    durationRound: fn(["any"], roundDuration),
  };
}

/** Anything but a time or an integer means now, a parameter's number included. */
function instantOf(date: Value): bigint {
  if (date instanceof Time) return date.moment.nanoseconds;
  const seconds = ["int", "int64"].includes(typeOf(date)) ? integerOf(date) : undefined;
  return seconds === undefined ? NOW.nanoseconds : seconds * SECOND;
}

function formatDate(layout: string, date: Value, zoneName: string): string {
  const nanoseconds = instantOf(date);
  return formatTime(layout, { nanoseconds, zone: zoneAt(zoneName, nanoseconds) });
}

function durationOrZero(text: string): bigint {
  return withFallback(
    () => parseDuration(text),
    () => 0n,
  );
}

function roundDuration(value: Value): string {
  let span = typeof value === "bigint" ? value : 0n;
  if (typeof value === "string") span = durationOrZero(value);
  if (value instanceof Time) span = NOW.nanoseconds - instantOf(value);
  const size = span < 0n ? -span : span;
  const [name, unit] = ROUNDING_UNITS.find(([, each]) => size > each) ?? [];
  return unit ? `${size / unit}${name}` : "0s";
}
