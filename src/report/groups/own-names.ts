import { wholeWords } from "../../support/regexp.ts";
import type { ChangeTarget } from "./targets.ts";

/** Stands where each target has its own name. */
export const OWN_NAME = "‹name›";

/** A name's leading and trailing parts count as well: `web-site-01` is on `site-01`. Too short a part could be chance. */
const DISTINCTIVE_PART = /^(?=.*[a-z]).{3,}$/i;
const MOST_PARTS = 12;

/** The names that all these objects share: of their Application, environment, cluster, namespace or their own. */
export function sharedNames(targets: readonly ChangeTarget[]): string[] {
  let names = targets[0] ? namesOf(targets[0]) : [];
  for (const target of targets.slice(1)) {
    if (names.length === 0) break;
    const own = new Set(namesOf(target));
    names = names.filter((name) => own.has(name));
  }
  return names;
}

/** A text cut at these names, which stand at the odd indices. */
export function splitAtNames(text: string, names: readonly string[]): string[] {
  const present = names.filter((name) => text.includes(name));
  return present.length > 0 ? text.split(wholeWords(present)) : [text];
}

function namesOf({ app, object }: ChangeTarget): string[] {
  const ends = [app.name, object.name].flatMap(endsOf);
  const names = [app.name, app.environment, app.instance, app.cluster ?? "", object.name, object.namespace];
  return [
    ...new Set([
      ...names.filter((name) => /[a-z]./i.test(name)),
      ...ends.filter((name) => DISTINCTIVE_PART.test(name)),
    ]),
  ];
}

/** The leading and trailing parts of a name with hyphens. */
export function endsOf(name: string): string[] {
  const parts = name.split("-", MOST_PARTS);
  return parts.flatMap((_, index) => [parts.slice(0, index).join("-"), parts.slice(index).join("-")]);
}
