// The schedules that the CronJob controller's parser reads.
// Mirrors Kubernetes v1.34: pkg/apis/batch/validation/validation.go.

interface Column {
  readonly title: string;
  readonly least: number;
  readonly most: number;
  readonly names?: string;
}

const COLUMNS: readonly Column[] = [
  { title: "minute", least: 0, most: 59 },
  { title: "hour", least: 0, most: 23 },
  { title: "day of the month", least: 1, most: 31 },
  { title: "month", least: 1, most: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec" },
  { title: "day of the week", least: 0, most: 6, names: "sun mon tue wed thu fri sat" },
];

const MACRO =
  /^@(yearly|annually|monthly|weekly|daily|midnight|hourly|every [-+]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h))+))$/;

const SHORT_ZONES = new Set("CET EET EST GMT HST MET MST PRC ROC ROK UCT UTC WET".split(" "));

export function cronSchedule(schedule: string): string | undefined {
  if (schedule.includes("TZ")) return "must not name a time zone: use spec.timeZone";
  if (schedule.startsWith("@"))
    return MACRO.test(schedule) ? undefined : "must be a known macro, such as @daily or @every 1h";
  const parts = schedule.trim().split(/\s+/);
  if (parts.length !== COLUMNS.length) return `must have five fields, but has ${parts.length}`;
  const wrong = COLUMNS.find(
    (column, index) => !parts[index]?.split(",").every((range) => !range || isRange(range, column)),
  );
  return wrong && `must have a ${wrong.title} from ${wrong.least} to ${wrong.most}`;
}

function isRange(text: string, column: Column): boolean {
  const [range = "", step = "1", ...excess] = text.split("/");
  if (excess.length > 0 || !(numberOf(step) > 0)) return false;
  const bounds = range.split("-");
  if (bounds[0] === "*" || bounds[0] === "?") return true;
  const [start = NaN, end = start] = bounds.map((bound) => {
    const named = column.names?.split(" ").indexOf(bound.toLowerCase()) ?? -1;
    return named < 0 ? numberOf(bound) : named + column.least;
  });
  return bounds.length <= 2 && column.least <= start && start <= end && end <= column.most;
}

function numberOf(text: string): number {
  return /^\+?\d+$/.test(text) ? Number(text) : NaN;
}

export function timeZone(name: string): string | undefined {
  const requirement = "must be a time zone of the IANA database, such as Europe/Oslo";
  // Intl also takes offsets, any case and Java's abbreviations, and Go does not.
  if (!/^[A-Z]/.test(name) || (name.length === 3 && !SHORT_ZONES.has(name))) return requirement;
  try {
    const known = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
    return known !== name && known.toLowerCase() === name.toLowerCase() ? requirement : undefined;
  } catch {
    return requirement;
  }
}
