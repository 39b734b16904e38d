import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { predict } from "../../scripts/apiserver/predict.ts";
import type { ApplyMethod } from "../../src/kubernetes/server/request.ts";
import { type Edit, edited, example, KILN_CRD } from "./examples.ts";

// Each file holds the verdicts of one real kube-apiserver on edits to the example objects. `mutations-*` were recorded by
// `scripts/check-against-apiserver.ts --record`; `edges-*` are chosen edits, sent to the server through the same code.

interface Recorded {
  kind: string;
  name: string;
  method: ApplyMethod;
  /** Whether the edited object was applied over the unedited one. */
  update: boolean;
  /** Edits to both. */
  setup?: Edit[];
  edits: Edit[];
  accepted: boolean;
}

const FOLDER = path.join(import.meta.dirname, "fixtures", "verdicts");

test.each(fs.readdirSync(FOLDER))("gives the real server's verdicts in %s", async (file) => {
  const kubeVersion = /\d+\.\d+/.exec(file)![0];
  const records: Recorded[] = JSON.parse(fs.readFileSync(path.join(FOLDER, file), "utf8"));
  const disagreements = [];
  for (const record of records) {
    const original = example(record.kind, record.name, record.setup);
    const trial = {
      object: edited(original, record.edits),
      before: record.update ? original : undefined,
      method: record.method,
      crd: record.kind === "Kiln" ? KILN_CRD : undefined,
    };
    const ours = await predict(trial, kubeVersion);
    if (!ours !== record.accepted) disagreements.push({ ...record, ours });
  }
  expect(new Set(records.map(({ accepted }) => accepted)).size).toBe(2);
  expect(disagreements).toEqual([]);
});
