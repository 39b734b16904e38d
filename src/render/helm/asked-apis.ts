import type { AskedApi } from "../../model/rendering.ts";
import { namingKind } from "../../queries/prefilters.ts";
import { groupBy } from "../../support/memo.ts";
import type { InputGroups } from "../input-groups.ts";
import { byContent, textOf } from "../inputs.ts";

const TEMPLATE = /(?:^|\/)templates\//;
/** An action that is no comment. */
const ACTION = /\{\{(?!-?\s*\/\*)[^]{0,2000}?\}\}/g;
/** `.Capabilities.APIVersions.Has`, or a library's helper such as `common.capabilities.apiVersions.has`. */
const ASKS = /apiVersions\b/i;
/** `group/version` or `group/version/Kind`, in quotes. */
const API = /(?<=["`])[a-z\d-]+(?:\.[a-z\d-]+)+\/v\d\w*(?:\/\w+)?(?=["`])/g;

const MAKES_CHILDREN = namingKind("Application|ApplicationSet");

const askedIn = byContent(async (file): Promise<Omit<AskedApi, "template">[]> => {
  const text = await textOf(file);
  const actions = ASKS.test(text) ? (text.match(ACTION) ?? []) : [];
  const names = actions.filter((action) => ASKS.test(action)).flatMap((action) => action.match(API) ?? []);
  return names.map((name) => ({ name, guardsChildren: MAKES_CHILDREN.test(text) }));
});

/** The API versions that the templates among these files ask for by name, sorted, each once. */
export async function askedApisIn(groups: InputGroups): Promise<AskedApi[]> {
  const templates = groups.flat().filter(({ path }) => TEMPLATE.test(path));
  const asked = await Promise.all(
    templates.map(async (file) => (await askedIn(file)).map((api) => ({ ...api, template: file.path }))),
  );
  const byName = groupBy(asked.flat(), ({ name }) => name);
  return [...byName.values()]
    .flatMap((all) => all.find((api) => api.guardsChildren) ?? all.slice(0, 1))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}
