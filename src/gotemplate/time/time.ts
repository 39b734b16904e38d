import { fn } from "../signature.ts";
import { Int, type Methods, Struct, type TemplateFunction, type Value } from "../values.ts";
import { floorTo, formatDuration, HOUR, MILLISECOND, MINUTE, roundTo, SECOND } from "./duration.ts";
import { formatTime } from "./format.ts";
import { calendarFieldsOf, type Moment, momentAt, MONTHS, UTC, WEEKDAYS, ZERO_TIME } from "./moment.ts";

// Mirrors Go 1.26: src/time/time.go.

/** Go's time.Time, with the methods that a template can call. */
export class Time extends Struct {
  readonly type = "time.Time";
  readonly kind = "struct";
  readonly moment: Moment;

  constructor(moment: Moment) {
    super();
    this.moment = moment;
  }

  toString(): string {
    return formatTime("2006-01-02 15:04:05.999999999 -0700 MST", this.moment);
  }

  toData(): Value {
    return formatTime("2006-01-02T15:04:05.999999999Z07:00", this.moment);
  }

  plus(duration: bigint): Time {
    return new Time({ ...this.moment, nanoseconds: this.moment.nanoseconds + duration });
  }

  /** Whole units since 1970. */
  unix(unit: bigint): bigint {
    return floorTo(this.moment.nanoseconds, unit) / unit;
  }

  override methods(): Methods {
    const { nanoseconds, zone } = this.moment;
    const calendar = calendarFieldsOf(this.moment);
    const field = (value: number): TemplateFunction => fn([], () => new Int(value));
    const comparing = (result: (difference: bigint) => Value): TemplateFunction =>
      fn(["time.Time"], (other) => result(nanoseconds - (other as Time).moment.nanoseconds));
    const sinceZero = nanoseconds - ZERO_TIME.nanoseconds;
    const rounding = (round: typeof roundTo): TemplateFunction =>
      fn(["time.Duration"], (unit) => (unit > 0n ? this.plus(round(sinceZero, unit) - sinceZero) : this));
    const inUtc = fn([], () => new Time({ nanoseconds, zone: UTC }));
    return {
      Year: field(calendar.year),
      Month: fn([], () => enumerated(calendar.month, "time.Month", MONTHS[calendar.month - 1])),
      Day: field(calendar.day),
      Hour: field(calendar.hour),
      Minute: field(calendar.minute),
      Second: field(calendar.second),
      Nanosecond: field(calendar.nanosecond),
      YearDay: field(calendar.yearDay),
      Weekday: fn([], () => enumerated(calendar.weekday, "time.Weekday", WEEKDAYS[calendar.weekday])),
      Unix: fn([], () => this.unix(SECOND)),
      UnixMilli: fn([], () => this.unix(MILLISECOND)),
      UnixMicro: fn([], () => this.unix(1000n)),
      UnixNano: fn([], () => BigInt.asIntN(64, nanoseconds)),
      IsZero: fn([], () => sinceZero === 0n),
      String: fn([], () => this.toString()),
      Format: fn(["string"], (layout) => formatTime(layout, this.moment)),
      UTC: inUtc,
      Local: inUtc,
      Add: fn(["time.Duration"], (duration) => this.plus(duration)),
      AddDate: fn(["int", "int", "int"], (years, months, days) => {
        const { year, month, day } = calendar;
        return new Time(momentAt({ ...calendar, year: year + years, month: month + months, day: day + days }, zone));
      }),
      Truncate: rounding(floorTo),
      Round: rounding(roundTo),
      Sub: comparing(durationValue),
      Before: comparing((difference) => difference < 0n),
      After: comparing((difference) => difference > 0n),
      Equal: comparing((difference) => difference === 0n),
      Compare: comparing((difference) => new Int(Math.sign(Number(difference)))),
    };
  }
}

function enumerated(value: number, type: string, text = ""): Int {
  return new Int(value, type, { text, kind: "int", methods: { String: fn([], () => text) } });
}

function durationValue(duration: bigint): Int {
  const text = formatDuration(duration);
  const measuring = (unit: bigint): TemplateFunction => fn([], () => Number(duration) / Number(unit));
  const methods = {
    String: fn([], () => text),
    Hours: measuring(HOUR),
    Minutes: measuring(MINUTE),
    Seconds: measuring(SECOND),
    Milliseconds: fn([], () => duration / MILLISECOND),
    Microseconds: fn([], () => duration / 1000n),
    Nanoseconds: fn([], () => duration),
  };
  return new Int(duration, "time.Duration", { text, kind: "int64", methods });
}
