import type { ApplicationChange, Fate, ObjectChange, Sync } from "../model/application-change.ts";
import type { Plan } from "../model/plan.ts";
import { AMPLE_ROOM, plainText } from "./document/blocks.ts";
import { EFFECT_WORDS, fateWords } from "./document/consequences.ts";
import { syncPhrase } from "./document/environments.ts";
import { foldWords, noteLines, provenanceLines } from "./document/notes.ts";
import { capitalised, kindAndName, nameList } from "./document/phrases.ts";
import { isMajor } from "./document/versions.ts";

// The comment's wording as plain text, for reports that show each object and Application by itself.

export function objectRemarks({ fate, effects, versions, folds, previousName }: ObjectChange): string[] {
  return [
    ...fateRemarks(fate),
    ...effects
      .filter(({ type }) => !(fate && type === "left-running"))
      .map(({ type, detail }) => EFFECT_WORDS[type] + (detail ? `: ${detail}` : "")),
    ...versions.filter(isMajor).map(({ name, from, to }) => `A major version moves: ${name} ${from} to ${to}`),
    ...(previousName === undefined ? [] : [`Was ${previousName}`]),
    ...folds.map((fold) => `Folded in the comment: ${foldWords(fold)}`),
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

export function planNotes(plan: Plan): string[] {
  const assumed = (plan.assumptions ?? []).map(({ message, config }) => `${message}\n${config}`);
  return [...noteLines(plan, AMPLE_ROOM).map(plainText), ...assumed, ...provenanceLines(plan).map(plainText)];
}
