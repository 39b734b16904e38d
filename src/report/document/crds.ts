import { SCHEMA_PLACE } from "../../diff/crd.ts";
import { isCrd } from "../../kubernetes/identity.ts";
import type { Hunk, Tightening } from "../../model/application-change.ts";
import type { Finding } from "../../model/finding.ts";
import { groupBy } from "../../support/memo.ts";
import { counted } from "../../support/wording.ts";
import type { ChangeTarget } from "../groups/targets.ts";
import { type Block, bullets, details, type Line, plainText, type Room, section } from "./blocks.ts";
import { enumerated, joinLines, nameList } from "./phrases.ts";

/** Up to so many lines of CRD diffs are shown as diffs. That is an edit by hand, where a release brings hundreds. */
const FEW_LINES = 12;
const MOST_CRDS = 12;
const LONG_FIELD = 50;
const WORDS: Readonly<Record<Tightening["type"], string>> = {
  dropped: "drops ",
  required: "requires ",
  restricted: "restricts ",
  default: "has another default for ",
};

/** Takes the CRDs' schemas, notes and new definitions out of the diffs, unless they are short. `crdSection` sums them up. */
export function withoutLongCrdDiffs(targets: readonly ChangeTarget[]): ChangeTarget[] {
  const lines = targets.flatMap(({ object }) =>
    isCrd(object) ? object.hunks.flatMap((hunk) => hunk.lines.map((line) => `${object.name} ${line}`)) : [],
  );
  if (new Set(lines).size <= FEW_LINES) return [...targets];
  return targets.map((target) => {
    const { object } = target;
    if (!isCrd(object)) return target;
    return {
      ...target,
      object: { ...object, hunks: object.change === "added" ? [] : object.hunks.filter(isAboutServing) },
    };
  });
}

/** What decides whether objects can still be read and kept: versions that go, scope, names, conversion and sync options. */
function isAboutServing({ place, lines }: Hunk): boolean {
  if (place.startsWith(SCHEMA_PLACE) || /additionalPrinterColumns|subresources|\(order\)/.test(place)) return false;
  if (place.startsWith("metadata")) return lines.some((line) => /argocd\.argoproj\.io|helm\.sh/.test(line));
  if (place === "spec.versions") return lines.some((line) => line.startsWith("-"));
  return !place.startsWith("spec.versions") || lines.some((line) => /^.(?:served|storage|deprecated):/.test(line));
}

/** One sentence for all CRDs, and a collapsed line for each that tightens. */
export function crdSection(targets: readonly ChangeTarget[], findings: readonly Finding[], room: Room): Block[] {
  const crds = targets.flatMap(({ object }) =>
    isCrd(object) && object.folds.some(({ reason }) => reason === "crd-body") ? object : [],
  );
  const namesOf = (change: string): string[] => [
    ...new Set(crds.filter((crd) => crd.change === change).map(({ name }) => name)),
  ];
  const [added, changed] = [namesOf("added"), namesOf("changed")];
  const tightening = [
    ...groupBy(
      crds.filter(({ tightened }) => tightened),
      ({ name }) => name,
    ),
  ];
  const isHit = findings.some(
    ({ rule, new: isNew }) => isNew && (rule === "invalid-object" || rule === "api-not-served"),
  );
  const hits = isHit ? "The findings above name any object that is hit." : "No object in git is found to break.";
  // Those that tighten are named below.
  const named = tightening.length === 0 ? [" (", ...nameList(changed), ")"] : [];
  const sentences: Line[] = [
    added.length > 0 ? ["New: ", ...nameList(added), "."] : [],
    changed.length > 0 ? [counted(changed.length, "CRD"), ...named, changed.length === 1 ? " changes" : " change"] : [],
  ];
  if (added.length + changed.length === 0) return [];
  const verdict =
    tightening.length > 0 ? `, of which ${tightening.length} may accept less. ${hits}` : ", and no schema tightens.";
  const described = tightening.map(([name, own]) => ({
    name,
    line: tighteningLine(own.flatMap(({ tightened = [] }) => tightened)),
  }));
  const alike = [...groupBy(described, ({ line }) => plainText(line)).values()];
  const lines = alike
    .slice(0, Math.min(room.items, MOST_CRDS))
    .map((own): Line => [
      ...nameList(own.map(({ name }) => name)),
      own.length > 1 ? ": each " : " ",
      ...(own[0]?.line ?? []),
    ]);
  const unnamed = alike.slice(lines.length).flat().length;
  if (unnamed > 0) lines.push([`${unnamed} more in the full report`]);
  return section("CRDs", [
    { type: "paragraph", line: [...joinLines(sentences, " "), changed.length > 0 ? verdict : ""] },
    ...(tightening.length > 2 ? details(["What tightens"], bullets(lines)) : bullets(lines)),
  ]);
}

function tighteningLine(tightened: readonly Tightening[]): Line {
  const byType = groupBy(tightened, ({ type }) => WORDS[type]);
  const parts = Object.values(WORDS).flatMap((words): Line[] => {
    const fields = [...new Set(byType.get(words)?.map(({ field }) => field))].map((field) => [
      { code: abridged(field) },
    ]);
    return fields.length > 0
      ? [[words, ...enumerated(fields, words === WORDS.dropped || words === WORDS.required ? 3 : 2)]]
      : [];
  });
  return joinLines(parts, "; ");
}

/** A deep field by its first step and its last two. A CRD that embeds a pod's schema has dozens. */
function abridged(field: string): string {
  const steps = field.split(".");
  return field.length > LONG_FIELD && steps.length > 5 ? `.${steps[1]}…${steps.slice(-2).join(".")}` : field;
}
