import path from "node:path";
import { FieldError } from "../../argocd/field-error.ts";
import type { GoShape } from "../../argocd/shape.ts";
import { isAtLeast } from "../../argocd/version.ts";
import { normalize, StringList } from "../../gotemplate/index.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import { parseYaml } from "../../kubernetes/yaml/index.ts";
import type { Settings } from "../../model/argocd.ts";
import type { Fetched } from "../../model/sources.ts";
import { asFault, RefusedError } from "../../support/errors.ts";
import { isObject, type Json, type JsonObject, setEntry } from "../../support/json.ts";
import { flatten, type Parameters, toParameters } from "../parameters.ts";
import type { Generator, GeneratorContext, Row } from "./generator.ts";
import { matchingDirectories, matchingFiles, type PathItem } from "./git-paths.ts";
import { addValues, VALUES_FIELD, type WithValues } from "./values.ts";

// Mirrors Argo CD v3.5.1: applicationset/generators/git.go.

type GitSpec = WithValues & {
  repoURL?: string;
  revision?: string;
  directories?: PathItem[];
  files?: PathItem[];
  pathParamPrefix?: string;
};

/** A directory, or one map of a file. */
interface Match {
  readonly path: string;
  readonly content?: JsonObject;
}

const PATH_ITEMS: GoShape = { list: { fields: { path: "string", exclude: "boolean" } } };

export const git: Generator<GitSpec> = {
  fields: {
    repoURL: "string",
    revision: "string",
    directories: PATH_ITEMS,
    files: PATH_ITEMS,
    pathParamPrefix: "string",
    ...VALUES_FIELD,
  },

  async generate(spec, place, context) {
    if (!context.project) {
      const message =
        "error getting project: a git generator needs spec.template.spec.project, whatever its own template says.";
      throw new FieldError(["spec", "template", "spec", "project"], message);
    }
    if (!spec.directories && !spec.files) {
      throw new FieldError(place, `${formatPath(place)}: ApplicationSet is empty. Give it directories or files.`);
    }
    const { templating } = context;
    const { repoURL = "", revision = "" } = spec;
    const patterns = (spec.directories ?? spec.files ?? []).flatMap((item) => (item.exclude ? [] : (item.path ?? [])));
    context.requests.searches.push({ repoURL, revision, kind: spec.directories ? "directory" : "file", patterns });
    const fetched = await context.sources.git(repoURL, revision);
    const matches = spec.directories
      ? directoriesOf(fetched, spec.directories, context)
      : await filesOf(fetched, spec.files ?? [], context);
    return matches.map((match): Row => {
      const parameters = parametersOf(match, { prefix: spec.pathParamPrefix, isGo: templating.isGo });
      return {
        parameters: addValues(parameters, { spec, path: place, templating }),
        files: fetched.local === "side" ? [match.path] : [],
      };
    });
  },
};

function directoriesOf(fetched: Fetched, items: readonly PathItem[], { settings, inputs }: GeneratorContext): Match[] {
  const directories = matchingDirectories(fetched.snapshot, items, settings);
  if (fetched.local === "side") for (const directory of directories) inputs.add(directory);
  return directories.map((directory) => ({ path: directory }));
}

async function filesOf(
  fetched: Fetched,
  items: readonly PathItem[],
  { settings, inputs }: GeneratorContext,
): Promise<Match[]> {
  const { snapshot } = fetched;
  const files = matchingFiles(snapshot, items, settings).map((file) => ({ file, entry: snapshot.resolve(file) }));
  if (fetched.local === "side") for (const { file, entry } of files) inputs.add(file).add(entry?.path ?? file);

  const texts = await Promise.all(
    files.map(async ({ entry }) => (entry?.kind === "file" ? snapshot.text(entry) : undefined)),
  );
  return files.flatMap(({ file }, index) => {
    try {
      return mapsIn(texts[index], settings).map((content) => ({ path: file, content }));
    } catch (error) {
      const fault = asFault(error);
      if (!(fault instanceof RefusedError)) throw fault;
      const place = fetched.local === "side" ? { file, line: fault.line } : {};
      throw new RefusedError(`The git generator is unable to parse file ${file}: ${fault.message}`, {
        ...place,
        cause: fault,
      });
    }
  });
}

function mapsIn(text: string | undefined, settings: Settings): JsonObject[] {
  if (text === undefined)
    throw new RefusedError("it is a directory, or a link that leads to no file of the repository.");
  const content = parseYaml(text);
  const items: Json[] = Array.isArray(content) ? content : [content];
  if (items.length === 0 && !isAtLeast(settings.version, "3.2")) return [{}];
  return items.map((item) => {
    if (item === null || isObject(item)) return item ?? {};
    throw new RefusedError("it must hold a map, or a list of maps.");
  });
}

/** The path's parameters overwrite the file's own. */
function parametersOf(match: Match, { prefix, isGo }: { prefix: string | undefined; isGo: boolean }): Parameters {
  const directory = match.content ? path.posix.dirname(match.path) : match.path;
  const names: Record<string, string> = { basename: path.posix.basename(directory) };
  if (match.content) names.filename = path.posix.basename(match.path);
  for (const [key, name] of Object.entries(names)) names[`${key}Normalized`] = normalize(name);
  const segments = directory.split("/");

  const content = toParameters(match.content ?? {});
  if (isGo) {
    const nested = { path: directory, ...names, segments: StringList.from(segments) };
    setEntry(content, prefix ?? "path", prefix ? { path: nested } : nested);
    return content;
  }
  const parameters = flatten(content);
  const stem = prefix ? `${prefix}.path` : "path";
  parameters[stem] = directory;
  for (const [key, name] of Object.entries(names)) parameters[`${stem}.${key}`] = name;
  for (const [index, segment] of segments.entries()) parameters[`${stem}[${index}]`] = segment;
  return parameters;
}
