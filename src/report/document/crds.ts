import { SCHEMA_PLACE } from "../../diff/crd.ts";
import { isCrd } from "../../kubernetes/identity.ts";
import type { Hunk, Tightening } from "../../model/application-change.ts";
import type { Finding } from "../../model/finding.ts";
import { groupBy } from "../../support/memo.ts";
import { counted } from "../../support/wording.ts";
import type { ChangeTarget } from "../groups/targets.ts";
import { type Block, bullets, details, type Line, type Room, section } from "./blocks.ts";
import { joinLines, nameList } from "./phrases.ts";

/** Up to so many lines of CRD diffs are shown as diffs. That is an edit by hand, where a release brings hundreds. */
const FEW_LINES = 12;
const MOST_CRDS = 12;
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
  const sentences: Line[] = [
    added.length > 0 ? ["New: ", ...nameList(added), "."] : [],
    changed.length > 0 ? [`${counted(changed.length, "CRD")} ${changed.length === 1 ? "changes" : "change"}`] : [],
  ];
  if (added.length + changed.length === 0) return [];
  const verdict =
    tightening.length > 0 ? `, of which ${tightening.length} may accept less. ${hits}` : ", and no schema tightens.";
  const lines = tightening.slice(0, Math.min(room.items, MOST_CRDS)).map(([code, own]): Line => {
    const byType = groupBy(
      own.flatMap(({ tightened = [] }) => tightened),
      ({ type }) => WORDS[type],
    );
    const parts = Object.values(WORDS).flatMap((words): Line[] => {
      const fields = byType.get(words)?.map(({ field }) => field);
      return fields ? [[words, ...nameList(fields, words === WORDS.restricted ? 2 : 3)]] : [];
    });
    return [{ code }, " ", ...joinLines(parts, "; ")];
  });
  if (lines.length < tightening.length) lines.push([`${tightening.length - lines.length} more in the full report`]);
  return section("CRDs", [
    { type: "paragraph", line: [...joinLines(sentences, " "), changed.length > 0 ? verdict : ""] },
    ...(tightening.length > 2 ? details(["What tightens"], bullets(lines)) : bullets(lines)),
  ]);
}
