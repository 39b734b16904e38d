import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { type Comment, OUTDATED_NOTICE, publishComment } from "../../src/forges/comment.ts";
import type { Forge, PullRequest, StoredComment } from "../../src/forges/forge.ts";

interface Scenario {
  /** The pull request as each run saw it, in the order in which they started. The last is how it ends. */
  runs: PullRequest[];
  stored?: StoredComment[];
  /** As in a run that publishes stored plans. */
  cannotPlan?: boolean;
}

const BLOCKED: PullRequest = { commit: "a", description: "", labels: [], targetBranch: "main" };
const ACCEPTED = { ...BLOCKED, description: "wetdiff-allow: invalid-object web" };
const LABELLED = { ...BLOCKED, labels: ["known"] };
const RETARGETED = { ...BLOCKED, targetBranch: "release" };
const PUSHED = { ...BLOCKED, commit: "b" };
const OLD = { id: 1, body: "<!-- wetdiff id= started=0 -->\nold" };
const textOf = (state: PullRequest) => `about ${JSON.stringify(state)}`;
const contentOf = (state: PullRequest) => ({
  commit: state.commit,
  plannedWith: state,
  text: () => textOf(state),
  create: true,
});
const shown = ({ body }: StoredComment) => body.slice(body.indexOf("\n") + 1);

/** Plays these moves: a run's index serves its next request, and "change" moves the pull request on. */
async function play({ runs, stored = [], cannotPlan }: Scenario, moves: (number | "change")[]) {
  const comments = structuredClone(stored);
  let [lastId, current] = [stored.length, runs[0]];
  const last = runs.at(-1)!;
  const waiting: (() => void)[][] = runs.map(() => []);
  // What each run's next steps depend on: its last plan and write, and the answers that it has had since it last listed.
  const memories = runs.map(() => ({ planned: "", written: "", answers: [] as string[] }));
  const start = (run: PullRequest, index: number) => {
    const request = async <T>(serve: () => T, memory = {}) => {
      Object.assign(memories[index], memory);
      await new Promise<void>((resolve) => waiting[index].push(resolve));
      const answer = JSON.stringify(serve() ?? null);
      memories[index].answers.push(answer);
      return JSON.parse(answer) as T;
    };
    const find = (id: number) => {
      const found = comments.find((comment) => comment.id === id);
      if (!found) throw Object.assign(new Error("Not Found"), { status: 404 });
      return found;
    };
    const forge: Forge = {
      // Once the pull request has stopped changing, it makes no difference when it is read.
      read: async () => (current === last ? last : request(() => current)),
      comments: {
        list: () => request(() => comments, { answers: [] }),
        create: (body) =>
          request(() => void comments.push({ id: ++lastId, body }), { written: body, answers: ["create"] }),
        update: (id, body) =>
          request(() => Object.assign(find(id), { body }).id, { written: body, answers: [`update ${id}`] }),
        delete: (id) => request(() => void comments.splice(comments.indexOf(find(id)), 1)),
      },
      explain: String,
    };
    const planAgain: Comment["planAgain"] = async (state) => {
      memories[index].planned = textOf(state);
      return contentOf(state);
    };
    const comment = { ...contentOf(run), id: "", started: index + 1, ...(!cannotPlan && { planAgain }) };
    return publishComment(forge, comment);
  };
  const startFor = (state: PullRequest) => runs.flatMap((run, index) => (run === state ? start(run, index) : []));
  const started = startFor(current);
  for (const move of moves) {
    await settle();
    if (move === "change") started.push(...startFor((current = runs[runs.lastIndexOf(current) + 1])));
    else waiting[move].shift()!();
  }
  await settle();
  const next = [...runs.keys()].filter((index) => waiting[index].length > 0) as typeof moves;
  if (current !== last) next.push("change");
  if (next.length === 0) await Promise.all(started);
  const unfinished = waiting.map(({ length }, index) => length > 0 && [length, memories[index]]);
  const state = JSON.stringify([comments, lastId, current, unfinished]);
  return { next, comments, state };
}

/** The comments at the end of every order of requests. Orders that reach the same state are followed once. */
async function everyEnding(scenario: Scenario) {
  const [visited, endings] = [new Set<string>(), new Map<string, string[]>()];
  for (let orders: (number | "change")[][] = [[]]; orders.length > 0;) {
    const played = await Promise.all(orders.map((moves) => play(scenario, moves)));
    orders = played.flatMap(({ next, comments, state }, index) => {
      if (visited.has(state)) return [];
      visited.add(state);
      if (next.length === 0) endings.set(JSON.stringify(comments.map(shown)), comments.map(shown));
      return next.map((move) => [...orders[index], move]);
    });
  }
  return [...endings.values()].sort((a, b) => String(a).localeCompare(String(b)));
}

test.each<[string, Scenario]>([
  ["two, with no comment yet", { runs: [BLOCKED, BLOCKED] }],
  ["three, with no comment yet", { runs: [BLOCKED, BLOCKED, BLOCKED] }],
  ["three, over an old comment", { runs: [BLOCKED, BLOCKED, BLOCKED], stored: [OLD] }],
  ["two, over two old comments", { runs: [BLOCKED, BLOCKED], stored: [OLD, { ...OLD, id: 2 }] }],
])("runs that start together end with one comment, in every order: %s", async (_, scenario) => {
  expect(await everyEnding(scenario)).toEqual([[textOf(BLOCKED)]]);
});

test.each<[string, Scenario]>([
  ["two, across an edited description", { runs: [BLOCKED, ACCEPTED] }],
  ["two, across a new label", { runs: [BLOCKED, LABELLED] }],
  ["two, across a changed target branch", { runs: [BLOCKED, RETARGETED], stored: [OLD] }],
  ["two, across a push", { runs: [BLOCKED, PUSHED], stored: [OLD] }],
  ["three, across an edited description", { runs: [BLOCKED, ACCEPTED, ACCEPTED], stored: [OLD] }],
  ["three, across a push", { runs: [BLOCKED, BLOCKED, PUSHED], stored: [OLD] }],
  ["three, across an edited description and a push", { runs: [BLOCKED, ACCEPTED, PUSHED], stored: [OLD] }],
  ["three, across a push, with no comment yet", { runs: [BLOCKED, PUSHED, PUSHED] }],
])("the one comment has the newest run's result, in every order: %s", async (_, scenario) => {
  expect(await everyEnding(scenario)).toEqual([[textOf(scenario.runs.at(-1)!)]]);
});

test("a run that cannot plan says that it is out of date, in every order in which it writes last", async () => {
  const endings = await everyEnding({ runs: [BLOCKED, PUSHED], stored: [OLD], cannotPlan: true });
  expect(endings).toEqual([[OUTDATED_NOTICE + textOf(BLOCKED)], [textOf(PUSHED)]]);
});
