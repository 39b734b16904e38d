import fs from "node:fs";
import path from "node:path";
import { load } from "js-yaml";

export const FIXTURES = path.join(import.meta.dirname, "fixtures");

/** Cases are YAML, so that each line of the files that they hold is a line in a diff. */
export function readFixture(name: string): ReturnType<typeof JSON.parse> {
  return load(fs.readFileSync(path.resolve(FIXTURES, name), "utf8"));
}
