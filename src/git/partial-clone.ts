import fs from "node:fs";
import path from "node:path";
import { FETCH_FLAGS, openOrigin } from "./origin.ts";
import type { Repository } from "./repository.ts";

/** What discovery searches and renderers commonly read. A large repository's code and media stay on the server. */
const LIKELY_READ =
  /\.(?:ya?ml|json|(?:j|lib)sonnet|tpl|gotmpl|txt|env|properties|conf|toml|ini|lock|tgz|helmignore|gitmodules)$|(?:^|\/)[^./]+$/i;

/**
 * Git asks a partial clone's server for each missing file in turn, as it is read. This asks once, for those of these
 * commits that are likely to be read. If it fails, git still fetches each file.
 */
export async function prefetchFiles(repository: Repository, commits: readonly string[]): Promise<void> {
  const packs = await fs.promises.readdir(path.join(repository.paths.objects, "pack")).catch(() => []);
  if (!packs.some((name) => name.endsWith(".promisor"))) return;
  const origin = openOrigin(repository);
  const wanted = new Set<string>();
  for (const commit of commits) {
    if (await origin.fetch(commit)) for (const id of await missingFiles(repository, commit)) wanted.add(id);
  }
  if (wanted.size === 0) return;
  // Without this the server leaves out the files of the commits that the clone has.
  const noNegotiation = ["-c", "fetch.negotiationAlgorithm=noop"];
  await repository.git([...noNegotiation, "fetch", ...FETCH_FLAGS, "--filter=blob:none", "--stdin", "origin"], {
    input: `${[...wanted].join("\n")}\n`,
  });
}

async function missingFiles(repository: Repository, commit: string): Promise<string[]> {
  const [objects, files] = await Promise.all([
    repository.git(["rev-list", "--objects", "--no-walk", "--missing=print", commit]),
    repository.git(["ls-tree", "-r", "-z", "--full-tree", commit]),
  ]);
  const missing = new Set(objects.stdout.toString().match(/(?<=^\?)\w+/gm));
  return [...files.stdout.toString().matchAll(/ blob (\w+)\t([^\0]+)/g)].flatMap(([, id = "", name = ""]) =>
    missing.has(id) && LIKELY_READ.test(name) ? id : [],
  );
}
