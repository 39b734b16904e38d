import { fail } from "../errors.ts";
import { isFraction, isOffset, splitLayout } from "./layout.ts";
import {
  type CalendarFields,
  calendarFieldsOf,
  type Moment,
  momentAt,
  MONTHS,
  UTC,
  WEEKDAYS,
  type Zone,
} from "./moment.ts";

// Mirrors Go 1.26: src/time/format.go.

type Field = keyof CalendarFields | "yearDay";

const ONE_OR_TWO = /^\d\d?/;
const TWO = /^\d\d/;

/** For each numeric element: its field, how it is written, and the least and greatest value. */
const NUMBERS: Readonly<Record<string, readonly [Field, RegExp, number, number]>> = {
  "2006": ["year", /^\d{4}/, 0, 9999],
  "06": ["year", TWO, 0, 99],
  "1": ["month", ONE_OR_TWO, 1, 12],
  "01": ["month", TWO, 1, 12],
  "2": ["day", ONE_OR_TWO, 1, 31],
  "02": ["day", TWO, 1, 31],
  _2: ["day", /^ ?\d\d?/, 1, 31],
  "002": ["yearDay", /^\d{3}/, 1, 366],
  __2: ["yearDay", /^ {0,2}\d{1,3}/, 1, 366],
  "15": ["hour", ONE_OR_TWO, 0, 23],
  "3": ["hour", ONE_OR_TWO, 0, 12],
  "03": ["hour", TWO, 0, 12],
  "4": ["minute", ONE_OR_TWO, 0, 59],
  "04": ["minute", TWO, 0, 59],
  "5": ["second", ONE_OR_TWO, 0, 59],
  "05": ["second", TWO, 0, 59],
};
const ZONE_NAME = /^(?:UTC|GMT(?:[+-]\d\d?)?|ChST|MeST|WITA|[A-Z]{3,4}T|[A-Z]{3}(?![A-Z])|[+-]\d\d?(?!\d))/;

/** Go's `time.Parse`. A zone known only by its abbreviation keeps that name, with no offset. */
export function parseTime(layout: string, text: string): Moment {
  const parts = splitLayout(layout);
  const fields: Partial<Record<Field, number>> = {};
  const zone = { name: "", offset: 0 };
  let half: string | undefined;
  let rest = text;

  function refuse(): never {
    return fail(`parsing time "${text}" as "${layout}": cannot parse "${rest}"`);
  }

  function take(pattern: RegExp): string {
    const found = pattern.exec(rest)?.[0] ?? refuse();
    rest = rest.slice(found.length);
    return found;
  }

  function skipText(literal: string): void {
    for (const word of literal.match(/ +|[^ ]+/g) ?? []) {
      if (word.startsWith(" ")) take(/^(?: +|$)/);
      else rest = rest.startsWith(word) ? rest.slice(word.length) : refuse();
    }
  }

  function readName(names: readonly string[], element: string): number {
    const forms = names.map((name) => (element.length === 3 ? name.slice(0, 3) : name).toLowerCase());
    return forms.indexOf(take(new RegExp(`^(?:${forms.join("|")})`, "i")).toLowerCase());
  }

  function readFraction(pattern: RegExp): void {
    const digits = take(pattern).slice(1, 10);
    if (digits) fields.nanosecond = Number(digits.padEnd(9, "0"));
  }

  function readOffset(element: string): void {
    const shape = element.slice(1).replace(/\d/g, "\\d");
    const written = take(new RegExp(`^(?:[+-]${shape}${element.startsWith("Z") ? "|Z" : ""})`));
    const [hours = 0, minutes = 0, seconds = 0] = written.match(/\d\d/g)?.map(Number) ?? [];
    if (hours > 24 || minutes > 60 || seconds > 60) refuse();
    zone.offset = (written.startsWith("-") ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
  }

  function readElement(element: string, following: string): void {
    const number = NUMBERS[element];
    if (number) {
      const [field, pattern, least, greatest] = number;
      const value = Number(take(pattern));
      if (value < least || value > greatest) fail(`parsing time "${text}": ${field} out of range`);
      fields[field] = element === "06" ? value + (value < 69 ? 2000 : 1900) : value;
      // Seconds may have a fraction that the layout does not show.
      if (field === "second" && !isFraction(following)) readFraction(/^(?:[.,]\d+)?/);
    } else if (isFraction(element)) {
      readFraction(element.endsWith("9") ? /^(?:[.,]\d+)?/ : new RegExp(`^[.,]\\d{${element.length - 1}}`));
    } else if (isOffset(element)) readOffset(element);
    else if (element.startsWith("Jan")) fields.month = readName(MONTHS, element) + 1;
    else if (element.startsWith("Mon")) readName(WEEKDAYS, element);
    else if (element === "MST") zone.name = take(ZONE_NAME);
    else half = take(element === "PM" ? /^[AP]M/ : /^[ap]m/).toLowerCase();
  }

  for (const [index, part] of parts.entries()) {
    if (index % 2) readElement(part, parts[index + 2] ?? "");
    else skipText(part);
  }
  if (rest) fail(`parsing time "${text}": extra text: "${rest}"`);
  const { hour = 0 } = fields;
  if (half === "pm" && hour < 12) fields.hour = hour + 12;
  if (half === "am" && hour === 12) fields.hour = 0;
  const isUtc = zone.name === "UTC" || (!zone.name && !zone.offset);
  return assemble(fields, isUtc ? UTC : zone) ?? fail(`parsing time "${text}": day out of range`);
}

/** Undefined if the calendar has no such day. */
function assemble(fields: Partial<Record<Field, number>>, zone: Zone): Moment | undefined {
  const { yearDay } = fields;
  const calendar = { year: 0, month: 1, day: 1, hour: 0, minute: 0, second: 0, nanosecond: 0, ...fields };
  const moment = momentAt(yearDay ? { ...calendar, month: 1, day: yearDay } : calendar, zone);
  const actual = calendarFieldsOf(moment);
  const agrees = (["month", "day", "yearDay"] as const).every(
    (field) => (fields[field] ?? actual[field]) === actual[field],
  );
  return agrees ? moment : undefined;
}
