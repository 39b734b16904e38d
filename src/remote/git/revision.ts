// Mirrors Argo CD v3.5.1: util/git/client.go.

import { parseVersion } from "../../gotemplate/semver.ts";
import { RefusedError } from "../../support/errors.ts";
import { shownUrl } from "../transport/failures.ts";
import { highestMatch, isRange } from "../versions.ts";

/** Full ref names, and `HEAD`, to their commits. */
export type Refs = ReadonlyMap<string, string>;

export const FULL_COMMIT = /^[\da-f]{40}$/i;
const SHORT_COMMIT = /^[\da-f]{7,40}$/i;

/** Reads what `git ls-remote` or `git show-ref --dereference` prints. An annotated tag gives its commit. */
export function parseRefs(listing: string): Map<string, string> {
  const refs = new Map<string, string>();
  for (const [, id = "", name = ""] of listing.matchAll(/^([\da-f]+)\s([^\s^]+)/gm)) refs.set(name, id);
  return refs;
}

/** The commit that Argo CD takes a revision for, which may be abbreviated, or undefined if it names none. */
export function resolveRevision(revision: string, refs: Refs, tagPrefix = ""): string | undefined {
  if (FULL_COMMIT.test(revision)) return revision.toLowerCase();
  const name = matchingTag(revision, refs, tagPrefix) ?? (revision || "HEAD");
  const found = [name, `refs/heads/${name}`, `refs/tags/${name}`, `refs/${name}`].find((ref) => refs.has(ref));
  if (found) return refs.get(found);
  return SHORT_COMMIT.test(revision) ? revision.toLowerCase() : undefined;
}

export function unknownRevision(revision: string, repoURL: string): RefusedError {
  return new RefusedError(`unable to resolve '${revision || "HEAD"}' to a commit SHA in ${shownUrl(repoURL)}`);
}

function matchingTag(revision: string, refs: Refs, tagPrefix: string): string | undefined {
  if (!isRange(revision)) return tagPrefix && parseVersion(revision) ? tagPrefix + revision : undefined;
  const start = `refs/tags/${tagPrefix}`;
  const versions = [...refs.keys()].filter((ref) => ref.startsWith(start)).map((ref) => ref.slice(start.length));
  const highest = highestMatch(revision, versions);
  return highest && start + highest;
}
