import { describe, expect, it } from "vitest";
import { RefusedError } from "../../src/support/errors.ts";
import { type JsonObject, toJsonText } from "../../src/support/json.ts";
import { faultOf, objectsOf, testRenderer } from "../render/support.ts";
import type { Files } from "../support/files.ts";
import { readFixture } from "./fixture.ts";

interface Case {
  name: string;
  about: string;
  files: Files;
  settings?: Record<string, string>;
  applications: Record<string, { manifest: JsonObject; objects?: JsonObject[]; error?: string }>;
}

const { cases } = readFixture("render.yaml") as {
  cases: Case[];
};
const renderer = testRenderer();

/** Argo CD's tracking was taken out of the recorded objects, and with it any map that it had been alone in. */
function comparable(object: unknown) {
  const { metadata, ...rest } = JSON.parse(toJsonText(object));
  const kept = Object.entries(metadata ?? {}).filter(
    ([key, value]) => !/^(labels|annotations)$/.test(key) || Object.keys(value ?? {}).length > 0,
  );
  return { ...rest, metadata: Object.fromEntries(kept) };
}

describe.concurrent("rendering gives what Argo CD's repo-server gives", () => {
  it.each(cases)("$name: $about", async ({ files, settings, applications }) => {
    const side = await renderer.side(files);
    for (const [name, { manifest, objects, error }] of Object.entries(applications)) {
      const preparation = side.prepareApplication(manifest, { settings });
      if (error) expect(await faultOf(preparation), `${name}: ${error}`).toBeInstanceOf(RefusedError);
      else expect((await objectsOf(preparation)).map(comparable), name).toEqual(objects?.map(comparable));
    }
  });
});
