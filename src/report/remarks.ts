import type { ApplicationChange, Fate, ObjectChange, Sync } from "../model/application-change.ts";
import type { ChangedFile, Plan } from "../model/plan.ts";
import { AMPLE_ROOM, plainText } from "./document/blocks.ts";
import { EFFECT_WORDS, fateWords } from "./document/consequences.ts";
import { syncPhrase } from "./document/environments.ts";
import { foldWords, noteLines, provenanceLines } from "./document/notes.ts";
import { capitalised, kindAndName, nameList } from "./document/phrases.ts";
import { isMajor } from "./document/versions.ts";
import type { SharedEdit } from "./groups/index.ts";
import { OWN_NAME } from "./groups/own-names.ts";

// The comment's wording as plain text, for reports that show each object and Application by itself.

export function objectRemarks({ change, fate, effects, versions, folds, previousName }: ObjectChange): string[] {
  return [
    ...fateRemarks(fate),
    ...effects
      .filter(({ type }) => !(fate && type === "left-running"))
      .map(({ type, detail }) => EFFECT_WORDS[type] + (detail ? `: ${detail}` : "")),
    ...versions.filter(isMajor).map(({ name, from, to }) => `A major version moves: ${name} ${from} to ${to}`),
    ...(previousName === undefined ? [] : [`Was ${previousName}`]),
    ...(change === "removed" ? [] : folds).map((fold) => `Folded in the comment: ${foldWords(fold)}`),
  ];
}

export function editRemarks({ targets, hunks }: SharedEdit): string[] {
  const examples = hunks.find((hunk) => hunk.examples.length > 0)?.examples;
  const branches = new Set(targets.flatMap(({ branch }) => branch ?? []));
  return [
    ...(branches.size > 0 ? [`When promoted to ${plainText(nameList(branches))}`] : []),
    ...(examples ? [`${OWN_NAME} stands for each one's own name, such as ${plainText(nameList(examples))}`] : []),
  ];
}

export function applicationRemarks({
  fate,
  reason,
  sync,
  promotion,
  causes = [],
  withheld,
}: ApplicationChange): string[] {
  const remarks = [
    reason,
    ...fateRemarks(fate),
    withheld &&
      `A source is private: ${withheld.changed} changed, ${withheld.added} added, ${withheld.removed} removed` +
        (withheld.leftRunning ? `, ${withheld.leftRunning} left running` : ""),
    sync && plainText(capitalised([syncPhrase(sync)])),
    ...syncRemarks(sync),
    ...syncRemarks(promotion?.sync).map((remark) => `${remark} (when promoted to ${promotion?.branch})`),
    causes.length > 0 ? `From ${plainText(nameList(causes))}` : undefined,
  ];
  return remarks.filter((remark) => remark !== undefined);
}

function fateRemarks(fate: Fate | undefined): string[] {
  return fate ? [`It ${fateWords(fate)}, because ${fate.reason}`] : [];
}

function syncRemarks(sync: Sync | undefined): string[] {
  return [
    ...(sync?.windows ?? []).map((window) => `Sync window: ${window}`),
    ...(sync?.hooks ?? []).map((hook) => `${hook.phase} hook: ${kindAndName(hook)}`),
  ];
}

export function fileRemark({ state, by = [] }: ChangedFile): string {
  if (state === "unknown") return `not fully checked: there is no result for ${plainText(nameList(by))}`;
  return state === "read" ? "read" : "read by no Application";
}

export function planNotes(plan: Plan): string[] {
  const assumed = (plan.assumptions ?? []).map(({ message, config }) => `${message}\n${config}`);
  return [...noteLines(plan, AMPLE_ROOM, 2).map(plainText), ...assumed, ...provenanceLines(plan).map(plainText)];
}
