import { parseJson, parseYaml } from "../../kubernetes/yaml/index.ts";
import { messageOf } from "../../support/errors.ts";
import { isObject, type JsonObject, listAt, stringAt, valueAt } from "../../support/json.ts";
import { networkFailure } from "../transport/failures.ts";

/** The `entries` of a repository's index.yaml. */
export type ChartIndex = JsonObject;

/** What is no index, such as a proxy's login page, says nothing about the chart, so it is not the author's fault. */
export function parseIndex(bytes: Buffer, url: URL): ChartIndex {
  const text = bytes.toString();
  let index;
  try {
    index = /^\s*\{\s*"/.test(text) ? parseJson(text) : parseYaml(text);
  } catch (error) {
    throw networkFailure(url.href, messageOf(error));
  }
  if (!stringAt(index, "apiVersion")) throw networkFailure(url.href, "it is not a chart index");
  const entries = valueAt(index, "entries");
  return isObject(entries) ? entries : {};
}

/** Each version of a chart, with its address as the index gives it. */
export function versionsIn(index: ChartIndex, chart: string): Map<string, string> {
  const versions = new Map<string, string>();
  for (const entry of listAt(index, chart)) {
    const [version, address] = [valueAt(entry, "version"), stringAt(entry, "urls", 0)];
    const spelt = typeof version === "number" ? String(version) : version;
    if (typeof spelt === "string" && address && !versions.has(spelt)) versions.set(spelt, address);
  }
  return versions;
}
