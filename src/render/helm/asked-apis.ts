import type { AskedApi } from "../../model/rendering.ts";
import type { InputGroups } from "../input-groups.ts";
import { byContent, textOf } from "../inputs.ts";

const TEMPLATE = /(?:^|\/)templates\//;
/** An action that is no comment. */
const ACTION = /\{\{(?!-?\s*\/\*)[^]{0,2000}?\}\}/g;
/** `.Capabilities.APIVersions.Has`, or a library's helper such as `common.capabilities.apiVersions.has`. */
const ASKS = /apiVersions\b/i;
/** `group/version` or `group/version/Kind`, in quotes. */
const API = /(?<=["`])[a-z\d-]+(?:\.[a-z\d-]+)+\/v\d\w*(?:\/\w+)?(?=["`])/g;

const namesIn = byContent(async (file): Promise<string[]> => {
  const text = await textOf(file);
  const actions = ASKS.test(text) ? (text.match(ACTION) ?? []) : [];
  return actions.filter((action) => ASKS.test(action)).flatMap((action) => action.match(API) ?? []);
});

/** The API versions that the templates among these files ask for by name, sorted, each with the first that asks. */
export async function askedApisIn(groups: InputGroups): Promise<AskedApi[]> {
  const templates = groups.flat().filter(({ path }) => TEMPLATE.test(path));
  const asked = await Promise.all(
    templates.map(async (file) => (await namesIn(file)).map((name) => ({ name, template: file.path }))),
  );
  const firsts = new Map(asked.flat().toReversed().map((api) => [api.name, api]));
  return [...firsts.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
