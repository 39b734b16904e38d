// Loads one helmfile: its parts in turn, each rendered with the values that the earlier ones gave.

import { parseYaml } from "../../kubernetes/yaml/index.ts";
import { RefusedError, unlessFault } from "../../support/errors.ts";
import { type JsonObject, listAt, objectAt, stringsIn } from "../../support/json.ts";
import { limitFault, parsing } from "../faults.ts";
import { type Input, textOf } from "../inputs.ts";
import { mergeMaps } from "../stand-ins/merge.ts";
import { fileIn, pathIn, type Shell } from "../stand-ins/state.ts";
import { renderTemplate } from "./template.ts";
import { mergedValuesOf } from "./values.ts";

export interface Invocation {
  /** Its folder is the helmfile's. */
  readonly shell: Shell;
  readonly environment: string;
  readonly namespace: string | undefined;
  /** From the command line or a parent helmfile. They win over the file's own. */
  readonly overrides: JsonObject;
  /** Counts the helmfiles and bases read so far, as they may include each other. */
  readonly loaded: { count: number };
}

export interface State {
  readonly document: JsonObject;
  readonly defaults: JsonObject;
  readonly environmentValues: JsonObject;
}

const MAX_FILES = 500;

export const EMPTY_STATE: State = { document: {}, defaults: {}, environmentValues: {} };

export async function loadState(file: Input, invocation: Invocation, earlier = EMPTY_STATE): Promise<State> {
  if (++invocation.loaded.count > MAX_FILES) throw limitFault(`${file.path} leads to more than ${MAX_FILES} helmfiles`);
  const { shell } = invocation;
  let state = earlier;
  for (const part of (await textOf(file)).split(/^---[ \t\r]*$/m)) {
    const data = templateDataOf(state, invocation);
    const text = isTemplate(file, part) ? await renderTemplate(part, data, { shell, file }) : part;
    const document = objectAt(parsing(file, () => parseYaml(text)));
    for (const base of stringsIn(listAt(document, "bases"))) {
      if (base.startsWith("/")) throw new RefusedError(`${base} is outside the repository`);
      state = await loadState(fileIn(shell.source, pathIn(shell, base)), invocation, state);
    }
    state = await withPart(state, document, invocation);
  }
  return state;
}

/** Before helmfile 1.0, a plain `.yaml` file was a template too. */
function isTemplate({ path }: Input, text: string): boolean {
  if (path.endsWith(".gotmpl") || text.includes("{{`")) return true;
  return (
    text.includes("{{") &&
    !/\.Release\b/.test(text) &&
    (/^[^#"'\n]*\{\{/m.test(text) || !unlessFault(() => parseYaml(text)))
  );
}

async function withPart(state: State, part: JsonObject, invocation: Invocation): Promise<State> {
  const { shell, environment } = invocation;
  const own = objectAt(part, "environments", environment);
  const context = { shell, data: templateDataOf(state, invocation), missingFileHandler: own.missingFileHandler };
  const appended = ["releases", "repositories", "helmfiles", "hooks"].map((key) => [
    key,
    [...listAt(state.document, key), ...listAt(part, key)],
  ]);
  return {
    document: { ...mergeMaps(state.document, part), ...(Object.fromEntries(appended) as JsonObject) },
    defaults: mergeMaps(state.defaults, await mergedValuesOf(listAt(part, "values"), context)),
    environmentValues: mergeMaps(
      state.environmentValues,
      await mergedValuesOf([...listAt(own, "values"), ...listAt(own, "secrets")], context),
    ),
  };
}

export function templateDataOf(state: State, { environment, namespace = "", overrides }: Invocation): JsonObject {
  const Values = [state.environmentValues, overrides].reduce(mergeMaps, state.defaults);
  return {
    Environment: { Name: environment, Values, KubeContext: "" },
    Namespace: namespace,
    Values,
    StateValues: Values,
  };
}
