import { beforeAll, expect, test } from "vitest";
import { argoObject } from "../support/argocd.ts";
import { wetdiff } from "../support/cli.ts";
import { createRepository } from "../support/repository.ts";
import { readFixture } from "./fixture.ts";

const { cases } = readFixture("project.yaml");
let findings;

// One fleet holds every case, each with a project of its own.
beforeAll(async () => {
  const clusters = new Map(
    cases.map(
      ({
        application: {
          destination: { name, server },
        },
      }) => [server, { name, server }],
    ),
  );
  const instances = [{ name: "main", roots: [{ path: "argocd" }], clusters: [...clusters.values()] }];
  const files = {
    ".wetdiff.yaml": JSON.stringify({
      instances,
      repoUrls: cases.map(({ application }) => application.source.repoURL),
    }),
  };
  for (const { name, project, application, resource } of cases) {
    const spec = {
      project: name,
      source: { ...application.source, path: name },
      destination: { ...application.destination, name: undefined },
    };
    files[`argocd/${name}-project.json`] = JSON.stringify(argoObject("AppProject", name, project));
    files[`argocd/${name}.json`] = JSON.stringify(argoObject("Application", name, spec));
    files[`${name}/object.json`] = JSON.stringify(resource);
  }
  ({ findings } = (await wetdiff(["check", "--repo", createRepository(files), "--format", "json", "--offline"])).json);
});

test.each(cases)("$name", ({ name, expected: { refused } }) => {
  const errors = findings.filter(
    ({ application, rule, severity }) => application === name && rule.startsWith("project-") && severity === "error",
  );
  // A refused destination hides the objects that go there.
  expect(errors[0]?.rule).toBeOneOf(refused.length > 0 ? refused : [undefined]);
  expect(refused).toEqual(expect.arrayContaining(errors.map(({ rule }) => rule)));
});
