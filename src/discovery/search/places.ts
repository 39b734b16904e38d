// What a path alone says. Paths are from the repository's root, and the top folder is "".

const TEST_DATA = folderCalled(
  "tests|test-?data|fixtures?|e2e|golden|__\\w+__|node_modules|vendor|\\.github|\\.gitlab",
);
const EXAMPLE = folderCalled("docs?|documentation|examples?|samples?|test|hack|scripts|_?templates?");
const RETIRED = folderCalled("[._]?(archived?|attic|deprecated|disabled|graveyard|old|retired|unused)");

export function isTestData(path: string): boolean {
  return TEST_DATA.test(`${path}/`);
}

export function isAmongExamples(path: string): boolean {
  return EXAMPLE.test(`${path}/`);
}

export function isRetired(path: string): boolean {
  return RETIRED.test(`${path}/`);
}

/** `a`, `a/b` and `a/b/c`, for `a/b/c`. */
export function pathAndAncestors(path: string): string[] {
  return path.split("/").map((_, index, names) => names.slice(0, index + 1).join("/"));
}

/** Right under `overlays` or `clusters`, a folder is an environment whatever it is called. */
function folderCalled(names: string): RegExp {
  return new RegExp(`(?<!\\b(overlays|clusters|envs?|environments|values))(^|/)(${names})/`, "i");
}
