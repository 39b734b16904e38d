import { fail } from "../errors.ts";
import { floorTo, SECOND } from "./duration.ts";

export interface Zone {
  /** Empty where only the offset is known. */
  readonly name: string;
  /** Seconds east of UTC. */
  readonly offset: number;
}

export interface Moment {
  /** Since 1970. */
  readonly nanoseconds: bigint;
  readonly zone: Zone;
}

/** What a calendar and a clock show. Months and days count from 1. */
export interface CalendarFields {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  nanosecond: number;
}

export const UTC: Zone = { name: "UTC", offset: 0 };

/** The start of the year 1, which Go gives for a date that it cannot parse. */
export const ZERO_TIME: Moment = { nanoseconds: -62_135_596_800n * SECOND, zone: UTC };

export const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
export const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

export function calendarFieldsOf({ nanoseconds, zone }: Moment): CalendarFields & { weekday: number; yearDay: number } {
  const whole = floorTo(nanoseconds, SECOND);
  const date = checked(new Date((Number(whole / SECOND) + zone.offset) * 1000));
  const newYear = new Date(date).setUTCMonth(0, 1);
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    nanosecond: Number(nanoseconds - whole),
    weekday: date.getUTCDay(),
    yearDay: (date.getTime() - newYear) / 86_400_000 + 1,
  };
}

/** A field out of range carries over: 31 February is in March. */
export function momentAt({ year, month, day, hour, minute, second, nanosecond }: CalendarFields, zone: Zone): Moment {
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  date.setUTCHours(hour, minute, second - zone.offset);
  return { nanoseconds: BigInt(checked(date).getTime() / 1000) * SECOND + BigInt(nanosecond), zone };
}

function checked(date: Date): Date {
  return Number.isNaN(date.getTime()) ? fail("a date is beyond the limit of 270,000 years", "limit") : date;
}
