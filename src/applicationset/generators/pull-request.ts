import { FieldError } from "../../argocd/field-error.ts";
import { isAtLeast } from "../../argocd/version.ts";
import type { PullRequestItem } from "../../config/generators.ts";
import { slugify, StringList } from "../../gotemplate/index.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import { NotEvaluatedError } from "../../support/errors.ts";
import { listAt, stringsIn, valueAt } from "../../support/json.ts";
import type { Parameters } from "../parameters.ts";
import { compileFilters } from "./filters.ts";
import { fixtureFor } from "./fixtures.ts";
import type { Generator } from "./generator.ts";
import { addValues, VALUES_FIELD, type WithValues } from "./values.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/pull_request.go, applicationset/services/pull_request/utils.go.

type Filter = { branchMatch?: string; targetBranchMatch?: string; titleMatch?: string };

const PROVIDERS = ["github", "gitlab", "gitea", "bitbucketServer", "bitbucket", "azuredevops"];

/** What Argo CD's slug library spells out, besides letters that only lose an accent. */
const SPELLINGS = new Map(
  Object.entries({ "&": "and", "@": "at", ß: "ss", æ: "ae", œ: "oe", ø: "o", đ: "d", ð: "d", ł: "l", þ: "th", ı: "i" }),
);

export const pullRequest: Generator<WithValues & { filters?: Filter[] }> = {
  fields: {
    ...Object.fromEntries(PROVIDERS.map((provider) => [provider, "raw"])),
    filters: { list: { fields: { branchMatch: "string", targetBranchMatch: "string", titleMatch: "string" } } },
    ...VALUES_FIELD,
  },

  async generate(spec, path, context) {
    const { templating, settings } = context;
    const { filters = [] } = spec;
    const provider = PROVIDERS.find((name) => valueAt(spec, name));
    if (!provider) throw new FieldError(path, `${formatPath(path)} needs one of ${PROVIDERS.join(", ")}.`);
    const passes = await compileFilters(filters, path);
    const requiredLabels = stringsIn(listAt(spec, provider, "labels"));
    const matches = (item: PullRequestItem, filter: Filter): boolean =>
      passes(filter.branchMatch, item.branch) &&
      passes(filter.targetBranchMatch, item.target_branch ?? "") &&
      (!isAtLeast(settings.version, "3.2") || passes(filter.titleMatch, item.title ?? ""));

    return fixtureFor("pullRequest", spec, context)
      .items.filter((item) => requiredLabels.every((label) => item.labels?.includes(label)))
      .filter((item) => filters.length === 0 || filters.some((filter) => matches(item, filter)))
      .map((item) => {
        const parameters = parametersOf(item);
        if (templating.isGo) parameters.labels = StringList.from(item.labels ?? []);
        if (isAtLeast(settings.version, "3.0")) addValues(parameters, { spec, path, templating });
        return { parameters, files: [] };
      });
  },
};

function parametersOf(item: PullRequestItem): Parameters {
  const { branch, target_branch = "", head_sha = "", title = "", author = "" } = item;
  return {
    number: String(item.number),
    title,
    author,
    branch,
    branch_slug: item.branch_slug ?? slugOf(branch),
    target_branch,
    target_branch_slug: item.target_branch_slug ?? slugOf(target_branch),
    head_sha,
    head_short_sha: head_sha.slice(0, 8),
    head_short_sha_7: head_sha.slice(0, 7),
  };
}

function slugOf(branch: string): string {
  const bare = branch
    .normalize("NFKD")
    .toLowerCase()
    .replace(/["'’\p{M}]/gu, "");
  const spelt = Array.from(bare, (character) => SPELLINGS.get(character) ?? character).join("");
  if (!/(?![a-z])\p{L}/u.test(spelt)) return slugify(spelt);
  throw new NotEvaluatedError(`wetdiff cannot spell the branch ${branch} in Latin letters as Argo CD does.`, {
    reason: "limit",
    remedy: "Give branch_slug or target_branch_slug in the fixture's item.",
  });
}
