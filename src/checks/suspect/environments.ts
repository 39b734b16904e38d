import { isCrd } from "../../kubernetes/identity.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { describe } from "../../queries/describe.ts";
import { isEnvironmentName, PRODUCTION, stageOf } from "../../support/environment-names.ts";
import { scalarsIn } from "../../support/fields.ts";
import type { FieldPath } from "../../support/json.ts";
import { type TouchedApp, warnOf } from "../hazards.ts";
import type { Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";

// What a copy from one environment to another leaves behind.

const HOST = /(?<![\w.-])(?:[a-z\d-]{1,63}\.){2,10}[a-z]{2,24}(?![\w-])/g;

interface Host {
  readonly name: string;
  readonly path: FieldPath;
  /** Its last two labels, such as `example.com`. */
  readonly domain: string;
  /** The word before its domain that names an environment. */
  readonly environment: string | undefined;
  /** Its name without that word, which the same host has in every environment. */
  readonly stem: string;
}

/**
 * In production, a new host that names another environment, in a domain that the Application uses otherwise too.
 * Elsewhere, a production host that takes the place of the environment's own.
 */
export function hostsOfOtherEnvironments({ head, before, after, touched }: TouchedApp): Observation[] {
  const stage = stageOf(head.environment);
  if (stage === undefined) return [];
  const isForeign = ({ environment }: Host): boolean =>
    environment !== undefined && (stageOf(environment) === PRODUCTION) !== (stage === PRODUCTION);
  const suspects = touched.flatMap(({ resource }) =>
    hostsOf(resource)
      .filter(isForeign)
      .map((host) => ({ resource, host })),
  );
  if (suspects.length === 0) return [];
  const [earlier = [], later = []] = [before, after].map((resources) => resources.flatMap(hostsOf));
  const own = [...earlier, ...later].filter((host) => !isForeign(host));

  return suspects.flatMap(({ resource, host }) => {
    // An Application that already talks to that environment does so on purpose.
    if (earlier.some(({ environment, domain }) => environment === host.environment && domain === host.domain))
      return [];
    const replaced = own.find(({ stem, name }) => stem === host.stem && !later.some((each) => each.name === name));
    const isAmongOwn = stage === PRODUCTION && own.some(({ domain }) => domain === host.domain);
    const hasBoth = later.some((each) => each.stem === host.stem && !isForeign(each));
    if (!replaced && (!isAmongOwn || hasBoth)) return [];
    const message = sentences(
      `${describe(resource)} is in ${head.environment}, and now names ${host.name}, which looks like a host of ${host.environment}`,
      replaced ? `Did you mean to keep ${replaced.name}?` : `Use the host of ${head.environment}`,
    );
    return [warnOf("suspect-value", head, resource, { key: host.name, path: host.path, message })];
  });
}

/** A production Application that starts to read another environment's folder or values file, and none of production. */
export function sourcesOfOtherEnvironments({ base, head }: TouchedApp): Observation[] {
  if (stageOf(head.environment) !== PRODUCTION) return [];
  const named = environmentPathsOf(head);
  const isProduction = ({ environment }: { environment: string }): boolean => stageOf(environment) === PRODUCTION;
  if (named.some(isProduction) || (base && !environmentPathsOf(base).every(isProduction))) return [];
  return named.slice(0, 1).map(({ file, path, environment }) => ({
    rule: "suspect-value",
    severity: "warning",
    message: sentences(
      `It is in ${head.environment}, and now reads ${file}, which looks like that of ${environment}`,
      `Point it at the files of ${head.environment}`,
    ),
    identity: `source ${file}`,
    owner: head,
    subject: { definition: head.definition, path },
  }));
}

function environmentPathsOf({ preparation }: App): { file: string; path: FieldPath; environment: string }[] {
  return preparation.sources
    .flatMap(({ directory, valueFiles, specPath }) => [
      { file: directory, path: [...specPath, "path"], words: directory.split("/") },
      ...valueFiles.map(({ path: file }) => ({
        file,
        path: [...specPath, "helm", "valueFiles"],
        words: file.replace(/\bvalues[-.]|\.ya?ml$/g, "").split("/"),
      })),
    ])
    .flatMap(({ words, ...place }) => {
      const environment = words.find((word) => stageOf(word) === PRODUCTION) ?? words.find(isEnvironmentName);
      return environment ? [{ ...place, environment }] : [];
    });
}

/** A Secret's hosts are left out, since a message could not name them. */
function hostsOf(resource: Resource): Host[] {
  if (isCrd(resource) || resource.kind === "Secret") return [];
  return scalarsIn(resource.object).flatMap(({ path, value }) =>
    (typeof value === "string" && path[0] !== "apiVersion" ? (value.match(HOST) ?? []) : []).map((name) => {
      const labels = name.split(".");
      const words = labels.slice(0, -2).flatMap((label) => label.replace(/\b(non|pre)-prod/, "$1prod").split("-"));
      const domain = labels.slice(-2).join(".");
      const stem = [...words.filter((word) => !isEnvironmentName(word)), domain].join(".");
      return { name, path, domain, environment: words.find(isEnvironmentName), stem };
    }),
  );
}
