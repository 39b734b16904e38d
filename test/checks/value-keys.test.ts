import { expect, test } from "vitest";
import { misspeltKey, nearbyPath } from "../../src/checks/unused/value-keys.ts";

const KNOWN = ["image", "image.pullPolicy", "fqdnUrl", "appLinks", "rw-broker", "node1", "web.port", "web.enabled"];
const known = KNOWN.map((path) => path.split("."));

test.each([
  ["applinks", "appLinks"],
  ["imgae", "image"],
  ["broker-rw", "rw-broker"],
  ["node2", undefined],
])("%s is a misspelling of %s", (written, meant) => {
  expect(misspeltKey([written], known)).toBe(meant);
});

test.each([
  ["fqdn", "fqdnUrl"],
  ["image.imagePullPolicy", "image.pullPolicy"],
  ["port", "web.port"],
  ["web.service.port", "web.port"],
  ["imagePullSecrets", undefined],
  ["enabled", undefined],
])("%s was meant as %s", (written, meant) => {
  expect(nearbyPath(written.split("."), known)?.join(".")).toBe(meant);
});
