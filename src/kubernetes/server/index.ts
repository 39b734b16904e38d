import { isTurnOver, nextTurn } from "../../support/in-turns.ts";
import { type FieldPath, type JsonObject, listAt, stringAt } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";
import { kubeMinorOf } from "../built-in-kinds.ts";
import { customProblems, customUpdateProblems } from "./custom/index.ts";
import { loadPatterns } from "./custom/patterns.ts";
import { validateInTime } from "./custom/time-limit.ts";
import { Field, type Validation } from "./field.ts";
import { checkFor } from "./kinds/index.ts";
import { isRepeat, isUnderAny, type Problem } from "./problem.ts";
import type { ApplyRequest } from "./request.ts";
import { decode, type Decoded } from "./schema/decode.ts";
import { typeOfKind } from "./schema/types.ts";
import { updateCheckFor } from "./updates/index.ts";

// The API server's validation, with no server. This module holds the schemas, so import it only when needed.

export { atomicDefaultsOf } from "./custom/list-defaults.ts";
export { mergeKeyClashes, mergeWithoutRemoving } from "./merge.ts";
export { servingOf } from "./serving.ts";

type Verdicts = Map<string, Promise<readonly Problem[] | undefined>>;
const verdicts = new WeakMap<JsonObject, WeakMap<JsonObject, Verdicts>>();
const decodedObjects = new WeakMap<JsonObject, Map<number, Decoded | undefined>>();

/** The problems that the API server finds in an object by itself; undefined when no schema covers it. */
export function problemsOf(
  object: JsonObject,
  request: ApplyRequest & { isNew?: boolean },
): Promise<readonly Problem[] | undefined> {
  const { crd, isNew = false, hasOwnNodePortRange = false } = request;
  const options = {
    release: kubeMinorOf(request.kubeVersion),
    serverSide: request.method === "server-side",
    hasOwnNodePortRange,
  };
  const byCrd = memoize(verdicts, object, () => new WeakMap<JsonObject, Verdicts>());
  const byOptions = memoize(byCrd, crd ?? object, (): Verdicts => new Map());
  return memoize(byOptions, [...Object.values(options), crd && isNew].join(), () =>
    crd ? customProblems(object, { ...options, crd, isNew }) : builtInProblems(object, options),
  );
}

/** The problems that the API server finds in an update between two valid versions. `kept` fields are not changed. */
export async function updateProblemsOf(
  [before, after]: readonly [JsonObject, JsonObject],
  request: ApplyRequest & { kept?: readonly FieldPath[] },
): Promise<readonly Problem[]> {
  const { crd, method, kept = [] } = request;
  const release = kubeMinorOf(request.kubeVersion);
  const isKept = (path: FieldPath): boolean => isUnderAny(path, kept);
  if (crd) {
    const problems = await customUpdateProblems(before, after, { crd, release, serverSide: method === "server-side" });
    return problems.filter(({ path }) => !isKept(path));
  }
  const validation: Validation = { release, problems: [] };
  const check = updateCheckFor(stringAt(after, "kind") ?? "");
  if (check) {
    const [old, current] = [before, after].map((object) => decodedForUpdate(object, release));
    // An unreadable version was never applied, or never will be.
    if (!old?.isReadable || !current?.isReadable) return [];
    check({
      before: new Field(old.value, validation),
      after: new Field(current.value, validation),
      written: [before, after],
      method,
      isKept,
    });
  }
  return validation.problems.filter(({ path }) => !isKept(path));
}

async function builtInProblems(
  object: JsonObject,
  options: { release: number; serverSide: boolean; hasOwnNodePortRange: boolean },
): Promise<Problem[] | undefined> {
  while (isTurnOver()) await nextTurn();
  const decoded = decodeObject(object, options);
  if (!decoded?.isReadable) return decoded && [...decoded.problems];
  const kind = stringAt(object, "kind") ?? "";
  const check = (validation: Validation): void => checkFor(kind)(new Field(decoded.value, validation));
  const validation: Validation = { problems: [], ...options };
  if (kind === "CustomResourceDefinition") {
    await loadPatterns();
    while (isTurnOver()) await nextTurn();
    return [...validateInTime(options.release, check), ...decoded.problems];
  }
  check(validation);
  const repeatedItems = new Set(decoded.problems.filter(isRepeat).map(itemOf));
  const isMerged = (problem: Problem): boolean => isRepeat(problem) && repeatedItems.has(itemOf(problem));
  return [...validation.problems.map((each) => (isMerged(each) ? waivedIfMerged(each) : each)), ...decoded.problems];
}

function itemOf({ path }: Problem): string {
  return path.slice(0, -1).join("\n");
}

/** kubectl's patch merges the items of one key into one, so the server never sees a repeat in a list that it already holds. */
function waivedIfMerged(problem: Problem): Problem {
  const list = problem.path.slice(0, -2);
  return { ...problem, isWaivedOver: (live, method) => method === "client-side" && listAt(live, ...list).length > 0 };
}

function decodedForUpdate(object: JsonObject, release: number): Decoded | undefined {
  const byRelease = memoize(decodedObjects, object, () => new Map<number, Decoded | undefined>());
  return memoize(byRelease, release, () => decodeObject(object, { release, serverSide: false }));
}

function decodeObject(object: JsonObject, options: { release: number; serverSide: boolean }): Decoded | undefined {
  const type = typeOfKind(stringAt(object, "apiVersion") ?? "", stringAt(object, "kind") ?? "", options.release);
  return type && decode(object, type, options);
}
