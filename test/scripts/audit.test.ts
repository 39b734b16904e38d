import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { advisoriesInBundle } from "../../scripts/audit/advisories.mjs";
import { DIST } from "../support/cli.ts";

const bundle = {
  notices: fs.readFileSync(path.join(DIST, "THIRD-PARTY-NOTICES.txt"), "utf8"),
  lock: JSON.parse(fs.readFileSync("package-lock.json", "utf8")),
};
const advisory = { severity: "high", title: "Made up", url: "https://example.com/1" };
const entry = (name: string, cause: unknown) => ({ name, nodes: [`node_modules/${name}`], via: [cause] });

test("only advisories on the bundle's own libraries count", () => {
  const vulnerabilities = {
    yaml: entry("yaml", advisory),
    vitest: entry("vitest", advisory),
    tar: entry("tar", "yaml"),
  };
  expect(advisoriesInBundle({ vulnerabilities }, bundle)).toEqual(["yaml (high): Made up https://example.com/1"]);
});

test("an audit that failed is not a clean one", () => {
  expect(() => advisoriesInBundle({ message: "503 Service Unavailable" }, bundle)).toThrow("503");
});
