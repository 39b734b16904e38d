import { FieldError } from "../../argocd/field-error.ts";
import type { GoShape } from "../../argocd/shape.ts";
import { isAtLeast } from "../../argocd/version.ts";
import type { RepositoryItem } from "../../config/generators.ts";
import { normalize } from "../../gotemplate/index.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import type { Settings } from "../../model/argocd.ts";
import { valueAt } from "../../support/json.ts";
import { groupBy } from "../../support/memo.ts";
import type { Parameters } from "../parameters.ts";
import { compileFilters, type ConditionTest } from "./filters.ts";
import { fixtureFor } from "./fixtures.ts";
import type { Generator } from "./generator.ts";
import { addValues, VALUES_FIELD, type WithValues } from "./values.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/scm_provider.go, applicationset/services/scm_provider/utils.go.

type Filter = {
  repositoryMatch?: string;
  labelMatch?: string;
  branchMatch?: string;
  pathsExist?: string[];
  pathsDoNotExist?: string[];
};

const PROVIDERS = ["github", "gitlab", "gitea", "bitbucketServer", "bitbucket", "azureDevOps", "awsCodeCommit"];

// Empty conditions are kept, since they still decide whether a filter applies to repositories or to branches.
const PATTERN: GoShape = { kept: "string" };
const PATHS: GoShape = { kept: { list: "string" } };

export const scmProvider: Generator<WithValues & { filters?: Filter[] }> = {
  fields: {
    ...Object.fromEntries(PROVIDERS.map((provider) => [provider, "raw"])),
    cloneProtocol: "string",
    filters: {
      list: {
        fields: {
          repositoryMatch: PATTERN,
          labelMatch: PATTERN,
          branchMatch: PATTERN,
          pathsExist: PATHS,
          pathsDoNotExist: PATHS,
        },
      },
    },
    ...VALUES_FIELD,
  },

  async generate(spec, path, context) {
    const { templating, settings } = context;
    const { filters = [] } = spec;
    if (!PROVIDERS.some((name) => valueAt(spec, name))) {
      throw new FieldError(path, `${formatPath(path)} needs one of ${PROVIDERS.join(", ")}.`);
    }
    const passes = await compileFilters(filters, path);
    // Argo CD filters repositories and then branches, so a result must pass one filter of each class.
    const conditional = filters.filter((filter) => Object.keys(filter).length > 0);
    const classes = [...groupBy(conditional, isBranchFilter).values()];
    return fixtureFor("scmProvider", spec, context)
      .items.filter((item) => classes.every((members) => members.some((filter) => matches(item, filter, passes))))
      .map((item) => ({ parameters: addValues(parametersOf(item, settings), { spec, path, templating }), files: [] }));
  },
};

function isBranchFilter(filter: Filter): boolean {
  return (filter.branchMatch ?? filter.pathsExist ?? filter.pathsDoNotExist) !== undefined;
}

function matches(item: RepositoryItem, filter: Filter, passes: ConditionTest): boolean {
  const exists = (wanted: string): boolean => {
    const directory = wanted.endsWith("/") ? wanted : `${wanted}/`;
    return (item.paths ?? []).some((file) => `${file}/`.startsWith(directory));
  };
  return (
    passes(filter.repositoryMatch, item.repository) &&
    passes(filter.branchMatch, item.branch) &&
    passes(filter.labelMatch, ...(item.labels ?? [])) &&
    (filter.pathsExist ?? []).every(exists) &&
    !(filter.pathsDoNotExist ?? []).some(exists)
  );
}

function parametersOf(item: RepositoryItem, settings: Settings): Parameters {
  const { organization = "", repository, repository_id: id = "", url, branch, sha = "", labels = [] } = item;
  return {
    organization,
    repository,
    // A provider's numeric id is an integer, which only Go templates can print.
    ...(isAtLeast(settings.version, "3.1") && { repository_id: typeof id === "number" ? BigInt(id) : id }),
    url,
    branch,
    branchNormalized: normalize(branch),
    sha,
    short_sha: sha.slice(0, 8),
    short_sha_7: sha.slice(0, 7),
    labels: labels.join(","),
  };
}
