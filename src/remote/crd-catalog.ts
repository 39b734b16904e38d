import type { CrdCatalog, Fetched } from "../model/sources.ts";
import { asFault } from "../support/errors.ts";
import { fromJsonText, isObject, type JsonObject } from "../support/json.ts";
import { memoize, once } from "../support/memo.ts";
import type { Network } from "./network.ts";

export const CRD_CATALOG_URL = "https://github.com/datreeio/CRDs-catalog";
/** Pinned, so that one pull request gets the same findings on every run. */
const COMMIT = "7b1e26ef9deea49293714d204c1a2270aab1178f";
const FILES_URL = `https://raw.githubusercontent.com/datreeio/CRDs-catalog/${COMMIT}`;
/** The catalog's layout. A pull request chooses these names, so nothing else is asked for. */
const SCHEMA_FILE = /^[a-z\d][a-z\d.-]*\/[a-z\d]+_[a-z\d]+\.json$/;

/** `clone` reads a revision of the folder that `--repo-map` gives for the catalog, if it gives one. */
export function openCrdCatalog(network: Network, clone?: (revision: string) => Promise<Fetched>): CrdCatalog {
  const schemas = new Map<string, Promise<JsonObject | undefined>>();
  const cloned = clone && once(() => clone(COMMIT).catch(() => clone("HEAD")));

  async function textOf(file: string): Promise<string> {
    if (!cloned) return download(file, network);
    const { snapshot } = await cloned();
    const entry = snapshot.entry(file);
    return entry?.kind === "file" ? snapshot.text(entry) : "";
  }

  return async ({ group, kind, version }) => {
    const file = `${group}/${kind}_${version}.json`.toLowerCase();
    if (!SCHEMA_FILE.test(file)) return undefined;
    return memoize(schemas, file, async () => {
      // The report counts the objects that are left without a schema.
      const text = await textOf(file).catch((error: unknown) => void asFault(error));
      const schema = fromJsonText(text ?? "");
      return isObject(schema) ? schema : undefined;
    });
  };
}

/** Empty if the catalog lacks the file. That is cached too, since the commit never changes. */
async function download(file: string, { host, store }: Network): Promise<string> {
  const folder = host.env.WETDIFF_CRD_CATALOG || FILES_URL;
  if (folder === "off") return "";
  const url = `${folder.replace(/\/+$/, "")}/${file}`;
  const { bytes } = await store.fixed({ key: ["crd-catalog", url], subject: `the schema ${file}` }, async () => {
    const { bodyOf, send } = await import("./transport/http.ts");
    const response = await send(url, { headers: { "accept-encoding": "gzip" } }, host);
    const body = response.status === 404 ? Buffer.alloc(0) : bodyOf(response, { missing: "", loginRemedy: "" });
    return { bytes: body, credentialed: false };
  });
  return bytes.toString();
}
