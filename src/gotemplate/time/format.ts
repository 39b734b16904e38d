import { isFraction, isOffset, splitLayout } from "./layout.ts";
import { calendarFieldsOf, type Moment, MONTHS, WEEKDAYS } from "./moment.ts";

// Mirrors Go 1.26: src/time/format.go.

/** Go's `Time.Format`. */
export function formatTime(layout: string, moment: Moment): string {
  const { year, month, day, hour, minute, second, nanosecond, weekday, yearDay } = calendarFieldsOf(moment);
  const { name, offset } = moment.zone;
  const elements: Readonly<Record<string, string | number | undefined>> = {
    "2006": (year < 0 ? "-" : "") + padded(Math.abs(year), 4),
    "06": padded(Math.max(year, 0) % 100),
    January: MONTHS[month - 1],
    Jan: MONTHS[month - 1]?.slice(0, 3),
    "1": month,
    "01": padded(month),
    Monday: WEEKDAYS[weekday],
    Mon: WEEKDAYS[weekday]?.slice(0, 3),
    "2": day,
    "02": padded(day),
    _2: String(day).padStart(2),
    "002": padded(yearDay, 3),
    __2: String(yearDay).padStart(3),
    "15": padded(hour),
    "3": hour % 12 || 12,
    "03": padded(hour % 12 || 12),
    "4": minute,
    "04": padded(minute),
    "5": second,
    "05": padded(second),
    PM: hour < 12 ? "AM" : "PM",
    pm: hour < 12 ? "am" : "pm",
    MST: name || formatOffset("-0700", offset),
  };
  const parts = splitLayout(layout).map((part, index) => {
    if (index % 2 === 0) return part;
    if (isFraction(part)) return formatFraction(part, nanosecond);
    return isOffset(part) ? formatOffset(part, offset) : elements[part];
  });
  return parts.join("");
}

export function formatOffset(element: string, offset: number): string {
  if (offset === 0 && element.startsWith("Z")) return "Z";
  const size = Math.abs(offset);
  const fields = [size / 3600, (size / 60) % 60, size % 60];
  const digits = element.slice(1).replace(/\d\d/g, () => padded(Math.floor(fields.shift() ?? 0)));
  return (offset < 0 ? "-" : "+") + digits;
}

/** `.000` keeps trailing zeros, and `.999` drops them. */
function formatFraction(element: string, nanosecond: number): string {
  const digits = padded(nanosecond, 9).slice(0, element.length - 1);
  const shown = element.endsWith("9") ? digits.replace(/0+$/, "") : digits;
  return shown && element.charAt(0) + shown;
}

function padded(value: number, width = 2): string {
  return String(value).padStart(width, "0");
}
