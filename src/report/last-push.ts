import { hash } from "node:crypto";
import type { ApplicationChange, ResourceChange } from "../model/application-change.ts";
import type { Plan } from "../model/plan.ts";
import { changesOnMerge } from "../queries/plan.ts";
import { counted } from "../support/wording.ts";
import type { Block, Line } from "./document/blocks.ts";
import { joinLines, nameList } from "./document/phrases.ts";
import { distinctFaults } from "./findings.ts";
import { isPromoted } from "./verdict.ts";

// What the latest push changed in the plan. The comment carries digests of its plan and of the one before it, in a
// hidden line. They hold only hashes of what the reports show.

/** A plan, as far as it takes to tell two apart. */
interface Digest {
  readonly head: string;
  readonly whole: string;
  /** For each Application that changes, a hash of its name and one of its diffs. Undefined if there are too many. */
  readonly applications: readonly string[] | undefined;
  /** A hash of each new error and warning. */
  readonly faults: readonly string[] | undefined;
}

const MOST_ENTRIES = 150;
const SHORT = 4;
const DIGEST = String.raw`([\da-f]*),(\w+),(\w*|\*),(\w*|\*)`;
const MARKER = new RegExp(`^<!-- wetdiff-plan ${DIGEST}(?: ${DIGEST})? -->\\r?$`, "gm");

/** The paragraph on the latest push, if the earlier comment tells of another, and the hidden line for the next run. */
export function sinceLastPush(plan: Plan, previousComment: string): { blocks: Block[]; marker: string } {
  const current = digestOf(plan);
  const [last, beforeLast] = digestsIn(previousComment);
  // A second run on one commit, as after an edit of the description, still compares with the push before it.
  const earlier = last?.head === current.head ? beforeLast : last;
  const marker = `<!-- wetdiff-plan ${[current, ...(earlier ? [earlier] : [])].map(printDigest).join(" ")} -->\n`;
  if (!earlier) return { blocks: [], marker };
  const opening: Line = [{ strong: "Since the last push" }, " (", { code: earlier.head }, "): "];
  return { blocks: [{ type: "paragraph", line: [...opening, ...differences(earlier, current, plan), "."] }], marker };
}

function differences(earlier: Digest, current: Digest, plan: Plan): Line {
  if (earlier.whole === current.whole) return ["the diffs and findings are the same"];
  const missing = (own: Digest["faults"], other: Digest["faults"]): string[] =>
    own && other ? own.filter((entry) => !other.includes(entry)) : [];
  const idsOf = (entries: readonly string[] = []): Set<string> =>
    new Set(entries.map((entry) => entry.slice(0, SHORT)));
  const [came, went] = [
    idsOf(missing(current.applications, earlier.applications)),
    idsOf(missing(earlier.applications, current.applications)),
  ];
  const named = (ids: readonly string[], words: string): Line => {
    const names = plan.applications.filter((app) => ids.includes(idOf(app))).map(({ name }) => name);
    if (ids.length === 0) return [];
    // An Application that only the earlier push added has no name here.
    return [words, ...(names.length === ids.length ? nameList(names) : [counted(ids.length, "Application")])];
  };
  const tally = ({ length }: readonly string[], words: string): Line =>
    length > 0 ? [`${counted(length, "finding")} ${words}`] : [];
  const line = joinLines(
    [
      tally(missing(current.faults, earlier.faults), "appeared"),
      tally(missing(earlier.faults, current.faults), "went away"),
      named(
        [...came].filter((id) => !went.has(id)),
        "the change now reaches ",
      ),
      named(
        [...came].filter((id) => went.has(id)),
        "the diff is different for ",
      ),
      named(
        [...went].filter((id) => !came.has(id)),
        "the change no longer reaches ",
      ),
    ],
    "; ",
  );
  return line.length > 0 ? line : ["the plan is different"];
}

function digestOf(plan: Plan): Digest {
  const changing = plan.applications.filter(
    (app) => changesOnMerge(app) || isPromoted(app) || (app.affected && app.reason),
  );
  const contents = changing.map(contentOf);
  const applications = changing.map((app, index) => idOf(app) + hashOf(contents[index], SHORT));
  const faults = distinctFaults(plan.findings.filter((finding) => finding.new && finding.severity !== "notice")).map(
    ({ finding: { rule, message }, applications: names }) => [rule, message, names],
  );
  const unlessMany = (entries: string[]): string[] | undefined => (entries.length > MOST_ENTRIES ? undefined : entries);
  return {
    head: /^[\da-f]{0,7}/.exec(plan.head)?.[0] ?? "",
    whole: hashOf([applications, contents, faults], 22),
    applications: unlessMany(applications),
    faults: unlessMany(faults.map((fault) => hashOf(fault.slice(0, 2), SHORT))),
  };
}

/** Line numbers are left out, since a rebase moves them. */
function contentOf({ status, resources, promotion, specDiff = "", withheld }: ApplicationChange): string {
  const bare = (diff: string): string => diff.replace(/^[@ ].*\n/gm, "");
  const objectOf = ({ kind, namespace, name, fate, diff }: ResourceChange): unknown => [
    kind,
    namespace,
    name,
    fate?.type,
    bare(diff),
  ];
  return hashOf([status, resources.map(objectOf), promotion?.resources.map(objectOf), bare(specDiff), withheld], 22);
}

function idOf({ instance, namespace, name }: ApplicationChange): string {
  return hashOf([instance, namespace, name], SHORT);
}

/** A hyphen is avoided, since two would end the HTML comment in some parsers. */
function hashOf(value: unknown, length: number): string {
  return hash("sha256", JSON.stringify(value), "base64url").slice(0, length).replaceAll("-", "_");
}

function printDigest({ head, whole, applications, faults }: Digest): string {
  return [head, whole, applications?.join("") ?? "*", faults?.join("") ?? "*"].join(",");
}

/** The last marker counts, since a diff above it can quote one. */
function digestsIn(comment: string): Digest[] {
  const fields = [...comment.matchAll(MARKER)].at(-1)?.slice(1) ?? [];
  const entries = (text = "*", width: number): string[] | undefined =>
    text === "*" || text.length > width * MOST_ENTRIES ? undefined : (text.match(new RegExp(`.{${width}}`, "g")) ?? []);
  return [fields.slice(0, 4), fields.slice(4)].flatMap(([head = "", whole, applications, faults]) =>
    whole ? [{ head, whole, applications: entries(applications, 2 * SHORT), faults: entries(faults, SHORT) }] : [],
  );
}
