import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parsePathspec } from "../../src/applicationset/generators/pathspec.ts";
import { createRepository, git } from "../support/repository.ts";

const FILES = ["A/x.b", "a-b", "ab/a", "ab/b/a.b", "b/a/a/a", "b/a/b", "b/b.a", "ba"];

test("a pathspec selects what git ls-files does", () => {
  const repository = createRepository(Object.fromEntries(FILES.map((file) => [file, ""])));
  const piece = fc.constantFrom(
    "a",
    "b",
    "ab",
    "b/",
    "a/",
    "*",
    "*",
    "?",
    ".b",
    "[ab]",
    "[!a]",
    "[a-]",
    "[[:upper:]]",
    "{a,b}",
    "\\a",
  );
  const pathspec = fc.tuple(
    fc.constantFrom("", "", "./", ":(glob)", ":(glob)**/", ":(glob)b/**/", ":(icase)", ":(literal)", ":!", ":/"),
    fc.array(piece, { minLength: 1, maxLength: 3 }).filter((pieces) => !pieces.join("").includes("**")),
  );
  fc.assert(
    fc.property(pathspec, ([magic, pieces]) => {
      const text = magic + pieces.join("");
      expect(FILES.filter(parsePathspec(text).matches).join("\n")).toBe(git(repository, "ls-files", "--", text));
    }),
    { seed: 1, numRuns: 300 },
  );
});
