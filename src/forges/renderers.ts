import { DEFAULT_ARGOCD_VERSION } from "../argocd/version.ts";
import { DEFAULT_CONFIG_PATH, parseConfig } from "../config/parse.ts";
import type { Repository } from "../git/repository.ts";
import type { RunOptions } from "../model/options.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { ToolName } from "../model/sources.ts";
import { openBinaries } from "../remote/binaries.ts";
import { openHost } from "../system/host.ts";
import { findProgram } from "../system/programs.ts";

/** The names of the files that show that a repository uses a renderer. */
const SIGNS: readonly (readonly [ToolName, RegExp])[] = [
  ["helm", /^Chart\.yaml$/],
  ["kustomize", /^kustomization\.ya?ml$/],
  ["jsonnet", /\.jsonnet$/],
];

/**
 * Downloads into the cache folder the renderers that the checkout uses and the runner lacks. The plan would ask for them
 * one by one, and only once the base has been fetched. It asks again for any that fails here, and reports why.
 */
export async function prefetchRenderers(repository: Repository, options: RunOptions): Promise<void> {
  const lacking = SIGNS.filter(([name]) => !options.binaries?.[name] && !findProgram(name, options.env));
  if (lacking.length === 0 || options.offline || options.cacheDir === undefined) return;
  const host = openHost(options);
  try {
    const checkout = await repository.snapshot("HEAD");
    const files = checkout.descendants("");
    const used = lacking.filter(([, sign]) => files.some(({ name }) => sign.test(name)));
    const [binaries, versions] = [openBinaries({ host }), await argocdVersionsIn(checkout, options)];
    await Promise.allSettled(used.flatMap(([name]) => versions.map((version) => binaries.find(name, version))));
  } catch {
    // The plan reports a broken config or checkout.
  } finally {
    host.close();
  }
}

async function argocdVersionsIn(checkout: Snapshot, { configFile, configPath }: RunOptions): Promise<string[]> {
  if (configFile !== undefined) return [];
  const entry = checkout.resolve(configPath ?? DEFAULT_CONFIG_PATH);
  const config = entry && (await parseConfig(await checkout.text(entry), entry.path));
  const usual = config?.argocdVersion ?? DEFAULT_ARGOCD_VERSION;
  return config?.instances?.map(({ argocdVersion }) => argocdVersion ?? usual) ?? [usual];
}
