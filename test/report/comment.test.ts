import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown/index.ts";
import { renderText } from "../../src/report/terminal.ts";
import { application, configMap, deployment, review, secret, stream } from "../support/review.ts";

const RUN = {
  base: "1".repeat(40),
  head: "2".repeat(40),
  workingTree: false,
  tools: [{ name: "helm", version: "4.0.0", expected: "4.2.1" }],
};
let plan;

beforeAll(async () => {
  const web = (env) => application(`web-${env}`, { env, path: env === "production" ? "apps/web-live" : "apps/web" });
  const kept = [web("dev"), web("staging"), web("production"), application("search")];
  const ledger = application("ledger");
  Object.assign(ledger.metadata, { finalizers: ["resources-finalizer.argocd.argoproj.io"] });
  const objects = (tag, password) =>
    stream(
      deployment("web", { container: { image: `registry.example.com/web:${tag}` } }),
      secret("mail", { stringData: { password } }),
    );
  const result = await review(
    {
      "argocd/apps.yaml": stream(...kept, ledger),
      "apps/web/all.yaml": objects("1.4.0", "otter-copper-1"),
      "apps/web-live/all.yaml": objects("1.3.0", "otter-copper-1"),
      "apps/search/all.yaml": stream(deployment("search"), configMap("synonyms", {})),
      "apps/ledger/all.yaml": stream(deployment("ledger")),
    },
    {
      "argocd/apps.yaml": stream(...kept),
      "apps/web/all.yaml": objects("2.0.0", "heron-marble-2"),
      "apps/search/all.yaml": stream(deployment("search", { replicas: 0 })),
      "apps/wbe/worker.yaml": stream(deployment("worker")),
    },
  );
  // The rules' wording is theirs to test.
  const findings = result.plan.findings
    .filter(({ blocking }) => blocking)
    .map((finding) => ({ ...finding, message: "Argo CD deletes it, with Deployment/ledger.", line: 1 }));
  plan = { ...result.plan, ...RUN, findings, notes: [] };
});

test("the comment", async () => {
  const links = { reportUrl: "https://example.com/report", commitUrl: "https://example.com/commit" };
  await expect(renderMarkdown(plan, links)).toMatchFileSnapshot("golden/comment.txt");
});

test("the terminal report, which in colour says the same", async () => {
  await expect(renderText(plan)).toMatchFileSnapshot("golden/terminal.txt");
  const coloured = renderText(plan, { colour: true });
  expect(coloured).toContain("\u001B[32m+replicas: 0\u001B[0m");
  expect(coloured.replaceAll("\u001B", "").replace(/\[\d+m/g, "")).toBe(renderText(plan));
});

function crowded() {
  const model = plan.applications.find(({ name }) => name === "search");
  const change = model.resources.find(({ kind }) => kind === "Deployment");
  const applications = Array.from({ length: 400 }, (_, index) => {
    const lines = Array.from({ length: 20 }, (__, line) => `+行 ${index} of ${line}`);
    return {
      ...model,
      name: `tenant-${index}`,
      resources: [{ ...change, effects: [], hunks: [{ place: "data", lines }] }],
    };
  });
  const faults = applications.map(({ name }, index) => ({
    ...plan.findings[0],
    rule: "invalid-object",
    application: name,
    message: `Fault in part${index}.`,
    file: `${name}.yaml`,
  }));
  return { ...plan, applications, findings: [...faults, ...plan.findings] };
}

test.each([3000, 10_000, 65_000])(
  "in %i bytes, the verdict and each kind of finding fit, and cuts are whole and named",
  (budget) => {
    const markdown = renderMarkdown(crowded(), { budget });
    expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(budget);
    expect(Buffer.byteLength(markdown)).toBeGreaterThan(budget * 0.7);
    for (const part of ["401 blockers", "wetdiff-allow: application-deleted", "invalid-object", "Cut for length"])
      expect(markdown).toContain(part);
    const shown = markdown.match(/^\+行 \d+ of 0$/gm) ?? [];
    expect(markdown).toContain(`changes to ${400 - shown.length} objects`);
  },
);

test("one line's fault is one entry, though each Application names the object differently", () => {
  const findings = crowded()
    .findings.slice(0, 40)
    .map((finding) => ({ ...finding, file: "shared.yaml" }));
  const markdown = renderMarkdown({ ...plan, findings });
  expect(markdown).toContain("1 blocker;");
  expect(markdown.match(/Fault in.*?names\./g)).toEqual(["Fault in `part0`. The others differ only in names."]);
});

test("a larger budget holds everything", () => {
  const summary = renderMarkdown(crowded(), { budget: 2 ** 20 });
  expect(summary.match(/^\+行/gm)).toHaveLength(8000);
  expect(summary).toContain("Fault in `part399`.");
});

/** The Markdown outside fences and code, by CommonMark's rules. */
function liveText(markdown) {
  let fence;
  const prose = markdown.split(/\r\n?|\n/).filter((line) => {
    const [, run, rest] = /^ {0,5}(`{3,})([^`]*)$/.exec(line) ?? [];
    if (fence) fence = run?.startsWith(fence) && !rest.trim() ? undefined : fence;
    else if (run) fence = run;
    else return true;
    return false;
  });
  expect(fence).toBeUndefined();
  return prose.join("\n").replace(/<code>[^<\n]*<\/code>|(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)/g, "");
}

test("whatever a plan's strings hold, it stays text", () => {
  const vocabulary = new Set(["verdict", "failOn", "status", "change", "type", "trigger", "rule", "severity"]);
  const poisoned = (value, text, key = "") => {
    if (typeof value === "string") return vocabulary.has(key) ? value : value + text;
    if (Array.isArray(value)) return value.map((item) => poisoned(item, text));
    if (typeof value !== "object") return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [name, name === "folds" ? item : poisoned(item, text, name)]),
    );
  };
  const marks = [
    "`",
    "```",
    "\n",
    "\r",
    " ",
    "|",
    "\\",
    "(",
    ")",
    '"',
    ".",
    "<img>",
    "</code>",
    "@team",
    "[a](b)",
    "www.a.com",
    "#12",
    "\u001B[2J",
    "::error::",
    "##[error]",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...marks), { minLength: 1, maxLength: 8 }), (parts) => {
      const hostile = poisoned({ ...plan, notes: [""], changedConfig: "" }, parts.join(""));
      const [markdown, text] = [renderMarkdown(hostile), renderText(hostile)];
      expect(liveText(markdown)).not.toMatch(/<img|@team|\[a\]|www\.|#12|`/);
      expect(markdown + text).not.toMatch(/^\s*::|##\[|[^\P{Cc}\n]/mu);
    }),
    { seed: 11, numRuns: 150 },
  );
});
