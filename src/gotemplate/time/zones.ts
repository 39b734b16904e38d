import { MILLISECOND } from "./duration.ts";
import { formatOffset } from "./format.ts";
import { UTC, type Zone } from "./moment.ts";

/** Each of these locales knows the abbreviations of its own part of the world, and no one of them knows all. */
const LOCALES = ["en-US", "en-GB", "en-AU", "en-IN", "en-CA", "en-ZA", "en-HK", "id-ID", "ja-JP"];

/** Abbreviations in the time zone database that no locale gives. */
const ABBREVIATIONS = new Map([
  ["Asia/Shanghai", "CST"],
  ["Asia/Taipei", "CST"],
  ["Asia/Seoul", "KST"],
  ["Asia/Karachi", "PKT"],
  ["Asia/Manila", "PST"],
  ["Europe/Moscow", "MSK"],
]);

/** An IANA zone's offset and abbreviation at one instant. sprig takes an unknown zone for UTC. */
export function zoneAt(name: string, nanoseconds: bigint): Zone {
  // Intl would also take offsets, and names in any case; Go reads a file of that name.
  if (name === "UTC" || !/^[A-Z]/.test(name)) return UTC;
  const date = new Date(Number(nanoseconds / MILLISECOND));
  const written = describe(name, date, "en-US", "longOffset");
  if (written === undefined) return UTC;
  const [hours = 0, minutes = 0, seconds = 0] = written.match(/\d+/g)?.map(Number) ?? [];
  const offset = (written.includes("-") ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
  return { offset, name: ABBREVIATIONS.get(name) ?? abbreviate(name, date, offset) };
}

function abbreviate(name: string, date: Date, offset: number): string {
  for (const locale of LOCALES) {
    const short = describe(name, date, locale, "short") ?? "";
    // The database calls the Gulf's time "+04".
    if (/^[A-Z]+$/.test(short) && short !== "GST") return short;
  }
  return formatOffset(offset % 3600 ? "-0700" : "-07", offset);
}

function describe(timeZone: string, date: Date, locale: string, style: "short" | "longOffset"): string | undefined {
  try {
    const parts = new Intl.DateTimeFormat(locale, { timeZone, timeZoneName: style }).formatToParts(date);
    return parts.find((part) => part.type === "timeZoneName")?.value;
  } catch {
    return undefined;
  }
}
