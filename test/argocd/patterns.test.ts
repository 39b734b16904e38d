import { posix } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { matchesGlob } from "../../src/argocd/glob.ts";
import { matchesDoublestar, matchesPath, matchesWildmatch } from "../../src/argocd/path-glob.ts";
import { normalizeGitUrl, repositoryIdentity } from "../../src/argocd/repository-url.ts";
import recorded from "./fixtures/patterns.json";

const DIALECTS = {
  glob: (pattern, text) => matchesGlob(pattern, text),
  "glob/": (pattern, text) => matchesGlob(pattern, text, { separator: "/" }),
  path: matchesPath,
  doublestar: (pattern, text) => text !== "" && matchesDoublestar(pattern, text),
  wildmatch: (pattern, text) => matchesWildmatch(pattern, text, { byName: true }),
};
const RUNS = { seed: 1, numRuns: 1000 };
const textOf = (pieces, maxLength) => fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength });

describe("globs", () => {
  test.each(recorded.globs)("%s %j", (dialect, pattern, matches) => {
    expect(recorded.texts.filter((text) => DIALECTS[dialect](pattern, text))).toEqual(matches);
  });

  test("any text matches itself once escaped, and nothing longer", () => {
    fc.assert(
      fc.property(textOf([..."a/*?[]{},!^-\\é", "😀"], 12), (text) => {
        const escaped = [...text].map((character) => (character === "/" ? "/" : `\\${character}`)).join("");
        for (const matches of Object.values(DIALECTS))
          expect([matches(escaped, text), matches(escaped, `${text}a`)]).toEqual([true, false]);
      }),
      RUNS,
    );
  });

  test("no pattern throws", () => {
    fc.assert(
      fc.property(textOf([..."a/*?[]{},!^-\\:"], 14), textOf([..."a/-"], 6), (pattern, text) => {
        for (const matches of Object.values(DIALECTS)) expect(matches(pattern, text)).toBeTypeOf("boolean");
      }),
      RUNS,
    );
  });

  test("doublestar agrees with Node's own globs on file patterns", () => {
    const segment = textOf(["a", "b", "*", "?", "[ab]", "{a,ab}"], 2).filter((text) => text !== "**");
    const pattern = fc.tuple(fc.array(fc.oneof(segment, fc.constant("**")), { maxLength: 2 }), segment);
    const path = fc.array(textOf(["a", "b"], 2), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(pattern, path, (segments, names) => {
        const [glob, text] = [segments.flat().join("/"), names.join("/")];
        expect(matchesDoublestar(glob, text)).toBe(posix.matchesGlob(text, glob));
      }),
      RUNS,
    );
  });

  test.each(["*a".repeat(200), "{a,a*}".repeat(200)])("a pattern built to backtrack or recurse ends %#", (pattern) => {
    for (const matches of Object.values(DIALECTS)) expect(matches(`${pattern}b`, "a".repeat(500))).toBe(false);
  });
});

describe("repository URLs", () => {
  test.each(recorded.urls)("Argo CD normalises %j to %j", (url, normalized) => {
    expect(normalizeGitUrl(url)).toBe(normalized);
  });

  test.each([
    "https://GitHub.com/Example/Fleet.git",
    "https://token:x@github.com:443/example/fleet.git/",
    "http://github.com/example/fleet/",
    "git@github.com:example/fleet.git",
    "git@github.com:/example/fleet",
    "git@github.com/example/fleet",
    "ssh://git@github.com:22/example/fleet",
    " github.com/example/fleet ",
  ])("%s is one repository", (url) => {
    expect(repositoryIdentity(url)).toBe("github.com/example/fleet");
  });

  test.each([
    "https://github.com/example/fleet-apps",
    "https://github.com:8443/example/fleet",
    "https://other.example/x@github.com/example/fleet",
  ])("%s is another", (url) => {
    expect(repositoryIdentity(url)).not.toBe("github.com/example/fleet");
  });
});
