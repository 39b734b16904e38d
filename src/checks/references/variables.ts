import { containersOf } from "../../kubernetes/pod-spec.ts";
import type { Resource } from "../../model/fleet.ts";
import { describe } from "../../queries/describe.ts";
import { fieldsAt, type FoundField, scalarsIn } from "../../support/fields.ts";
import {
  type FieldPath,
  listAt,
  objectAt,
  stringAt,
  stringsAt,
  stringsIn,
  toJsonText,
  valueAt,
} from "../../support/json.ts";
import { once } from "../../support/memo.ts";
import { likelyMeant } from "../../support/misspelling.ts";
import { kindKey } from "../../sync/submissions.ts";
import { type Hazard, newHazards, type TouchedApp } from "../hazards.ts";
import type { Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";

/** `$$(NAME)` is an escape. Lower case is left out, since `$(date)` is meant for a shell. */
const EXPANSION = /(?<!\$)\$\(([A-Z_][A-Z\d_]+)\)/g;
/** The kubelet defines these for each Service of the namespace. */
const SERVICE_VARIABLE = /_SERVICE_(HOST|PORT)|_PORT_\d+_|^KUBERNETES_PORT$/;
/** How shells, envsubst, gomplate and the OpenTelemetry Collector read a variable. */
const READ_VARIABLE = /(?:\$\{?(?:env:)?|\.Env\.)([A-Z][A-Z\d]*(?:_[A-Z\d]+)+)\b(?!:?[-=+])/g;
const ACTION = /\{\{([^]*?)\}\}/g;
/** How Argo Workflows and Tekton read a parameter. */
const READ_PARAMETER = /(?:\{\{\s*(?:workflow|inputs)\.parameters|\$\(params)\.([\w-]+)/g;
const PIPELINE_GROUPS = new Set(["argoproj.io", "tekton.dev"]);

/** The variables and template keys that a change starts to use, and that nothing defines. */
export function undefinedVariables(app: TouchedApp): Observation[] {
  const namesBySide = { base: once(() => variablesIn(app.before)), head: once(() => variablesIn(app.after)) };
  return newHazards("broken-reference", app, (resource, side) => [
    ...containersOf(resource.object).flatMap((container) => unexpandedIn(container, resource)),
    ...unfetchedKeysOf(resource),
    ...keysInShellSyntax(resource),
    ...misspeltParametersOf(resource),
    ...misspeltVariablesOf(resource, namesBySide[side]),
  ]);
}

/** Kubernetes expands `$(NAME)` in a container's command and arguments, and in the variables that follow NAME. */
function unexpandedIn(container: FoundField, resource: Resource): Hazard[] {
  const names = listAt(container.value, "env").map((variable) => stringAt(variable, "name") ?? "");
  const hasOthers = listAt(container.value, "envFrom").length > 0;
  const fields = ["env.*.value", "command.*", "args.*"].flatMap((at) => fieldsAt(resource.object, at, container.path));
  return fields.flatMap(({ path, value }) => {
    const defined = path.at(-1) === "value" ? names.slice(0, Number(path.at(-2))) : names;
    return namesIn(stringAt(value) ?? "", EXPANSION).flatMap((name) => {
      if (defined.includes(name) || SERVICE_VARIABLE.test(name)) return [];
      const meant = likelyMeant(name, names);
      // `envFrom` may bring any name.
      if (hasOthers && !meant) return [];
      const isLate = names.indexOf(name) > defined.length;
      const message = sentences(
        `${describe(resource)} uses $(${name}), which the container ${stringAt(container.value, "name")} ${isLate ? "defines only later" : "does not define"}, so that text stays as it is`,
        isLate ? `Move ${name} up in env` : meant ? `Did you mean ${meant}?` : "Define it in env, or correct the name",
      );
      return [{ key: `$(${name})`, path, message }];
    });
  });
}

/** The keys that an ExternalSecret's template reads and its `data` does not fetch. `dataFrom` may bring any key. */
function unfetchedKeysOf(resource: Resource): Hazard[] {
  const { object } = resource;
  if (kindKey(resource) !== "external-secrets.io/ExternalSecret" || valueAt(object, "spec", "dataFrom", 0)) return [];
  const fetched = fetchedKeysOf(resource);
  const at = ["spec", "target", "template", "data"];
  return Object.entries(stringsAt(object, ...at)).flatMap(([field, template]) => {
    const actions = namesIn(template, ACTION).map((action) =>
      action.replace(/"(\\.|[^"\\])*"|`[^`]*`|\/\*[^]*\*\//g, '""'),
    );
    // Inside these, the dot is something else.
    if (actions.some((action) => /^-?\s*(else\s+)?(range|with|define)\b/.test(action))) return [];
    return namesIn(actions.join(" "), /(?:^|[\s(|])\.([A-Za-z_]\w*)/g)
      .filter((key) => !fetched.includes(key))
      .map((key) => {
        const meant = likelyMeant(key, fetched);
        const message = sentences(
          `The template of ${describe(resource)} reads .${key}, which is no secretKey of its data, so the Secret cannot be made`,
          meant ? `Did you mean ${meant}?` : "Fetch that key, or correct the name",
        );
        return { key: `.${key}`, path: [...at, field], message };
      });
  });
}

/** A `${KEY}` in an ExternalSecret's template, where the key is fetched and would otherwise not reach the Secret. */
function keysInShellSyntax(resource: Resource): Hazard[] {
  if (kindKey(resource) !== "external-secrets.io/ExternalSecret") return [];
  const at = ["spec", "target", "template"];
  const templates = stringsAt(resource.object, ...at, "data");
  if (stringAt(resource.object, ...at, "mergePolicy") === "Merge") return [];
  const actions = namesIn(Object.values(templates).join("\n"), ACTION).join(" ");
  return Object.entries(templates).flatMap(([field, template]) =>
    namesIn(template, /\$[{(](\w+)[})]/g)
      .filter((key) => fetchedKeysOf(resource).includes(key) && !actions.includes(key))
      .map((key) => {
        const message = sentences(
          `The template of ${describe(resource)} names ${key} as a shell would, so the Secret gets that text and not the value`,
          `Write {{ .${key} }}`,
        );
        return { key: `$${key}`, path: [...at, "data", field], message };
      }),
  );
}

/** A caller may pass any parameter, so only a near miss of one that the object itself names counts. */
function misspeltParametersOf(resource: Resource): Hazard[] {
  if (!PIPELINE_GROUPS.has(resource.group)) return [];
  const scalars = scalarsIn(resource.object.spec, ["spec"]);
  const isName = (path: FieldPath): boolean => path.at(-1) === "name" && /^param(eter)?s$/.test(String(path.at(-3)));
  const names = stringsIn(scalars.filter(({ path }) => isName(path)).map(({ value }) => value));
  return scalars.flatMap(({ path, value }) =>
    namesIn(stringAt(value) ?? "", READ_PARAMETER).flatMap((name) => {
      const meant = !names.includes(name) && likelyMeant(name, names);
      if (!meant) return [];
      const message = sentences(
        `${describe(resource)} reads the parameter ${name}, which it does not declare`,
        `Did you mean ${meant}?`,
      );
      return [{ key: `parameter ${name}`, path, message }];
    }),
  );
}

/** A script or a config file may read any variable, so only a near miss of one that the Application defines counts. */
function misspeltVariablesOf(resource: Resource, variables: () => Variables): Hazard[] {
  const { object } = resource;
  const texts =
    kindKey(resource) === "/ConfigMap"
      ? scalarsIn(object.data, ["data"])
      : containersOf(object).flatMap(({ path }) => ["command.*", "args.*"].flatMap((at) => fieldsAt(object, at, path)));
  return texts.flatMap(({ path, value }) =>
    namesIn(stringAt(value) ?? "", READ_VARIABLE).flatMap((name) => {
      const { defined, text } = variables();
      if (defined.has(name) || new RegExp(String.raw`${name}=|(for|read|export)( -\w+)* ${name}\b`).test(text))
        return [];
      // One that is read as well is a sibling, as DB_RO_HOST is of DB_RW_HOST.
      const read = new Set(namesIn(stringAt(value) ?? "", READ_VARIABLE));
      const meant = likelyMeant(
        name,
        [...defined].filter((other) => !read.has(other)),
      );
      if (!meant) return [];
      const message = sentences(
        `${describe(resource)} reads the variable ${name}, which nothing in this Application defines`,
        `Did you mean ${meant}?`,
      );
      return [{ key: `$${name}`, path, message }];
    }),
  );
}

interface Variables {
  /** The containers' variables, and the keys that `envFrom` could make into variables. */
  readonly defined: ReadonlySet<string>;
  /** All that could hold a script. */
  readonly text: string;
}

function variablesIn(resources: readonly Resource[]): Variables {
  const names = resources.flatMap((resource) => [
    ...containersOf(resource.object).flatMap(({ value }) =>
      stringsIn(fieldsAt(value, "env.*.name").map((each) => each.value)),
    ),
    ...[["data"], ["stringData"], ["spec", "encryptedData"], ["spec", "target", "template", "data"]].flatMap((path) =>
      Object.keys(objectAt(resource.object, ...path)),
    ),
    ...fetchedKeysOf(resource),
  ]);
  return { defined: new Set(names), text: toJsonText(resources.map(({ object }) => object)) };
}

function fetchedKeysOf({ object }: Resource): string[] {
  return stringsIn(fieldsAt(object, "spec.data.*.secretKey").map(({ value }) => value));
}

/** What the pattern's first group matches, each once. */
function namesIn(text: string, pattern: RegExp): string[] {
  return [...new Set(Array.from(text.matchAll(pattern), ([, name = ""]) => name))];
}
