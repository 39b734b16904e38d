import {
  all,
  atMostOneOf,
  between,
  type Check,
  each,
  fields,
  forAll,
  forbidden,
  matches,
  notNegative,
  oneOf,
  refuseRepeats,
  required,
  unique,
} from "../checks.ts";
import type { Field } from "../field.ts";
import { claimSpec } from "./claims.ts";
import { annotations, label, labels, relativePath, subdomain } from "./common.ts";
import { downwardContent } from "./environment.ts";
import { csiDriverName, STORAGE_SOURCES } from "./volume-sources.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

const mode: Check = (field) => {
  if (field.number !== undefined && (field.number < 0 || field.number > 0o777)) {
    field.refuse("must be between 0 and 0777 in octal, which is 511 in decimal");
  }
};

const filePath: Check = required(
  relativePath,
  matches((path) => (path.startsWith("..") && !path.startsWith("../") ? 'must not start with ".."' : undefined)),
);
const keyFiles: Check = each(fields({ key: required(), path: filePath, mode }));
const downwardFiles: Check = each(fields({ path: filePath, mode }, downwardContent));

const projection: Check = fields(
  {
    ...forAll("secret configMap", fields({ name: required(), items: keyFiles })),
    downwardAPI: fields({ items: downwardFiles }),
    serviceAccountToken: fields({ path: filePath, expirationSeconds: between(600, 2 ** 32) }),
  },
  atMostOneOf("secret", "configMap", "downwardAPI", "serviceAccountToken"),
);

function distinctProjectedPaths(sources: Field): void {
  const files = sources.items.flatMap((source) =>
    ["secret", "configMap", "downwardAPI"].flatMap((kind) => source.at(kind, "items").items),
  );
  refuseRepeats(files, "path");
}

const claimTemplate: Check = fields({
  metadata: fields({
    labels,
    annotations,
    ...forAll("name generateName namespace finalizers ownerReferences", forbidden("in a claim's template")),
  }),
  spec: required(claimSpec),
});

const volume: Check = fields(
  {
    ...STORAGE_SOURCES,
    name: required(label),
    configMap: fields({ name: required(), items: keyFiles, defaultMode: mode }),
    secret: fields({ secretName: required(), items: keyFiles, defaultMode: mode }),
    downwardAPI: fields({ items: downwardFiles, defaultMode: mode }),
    projected: fields({ sources: all(each(projection), distinctProjectedPaths), defaultMode: mode }),
    emptyDir: fields({ sizeLimit: notNegative }),
    persistentVolumeClaim: fields({ claimName: required() }),
    ephemeral: fields({ volumeClaimTemplate: required(claimTemplate) }),
    csi: fields({ driver: required(csiDriverName), nodePublishSecretRef: fields({ name: required(subdomain) }) }),
    gitRepo: fields({ repository: required(), directory: relativePath }),
    image: fields({ pullPolicy: oneOf("Always", "IfNotPresent", "Never") }),
  },
  (field) => atMostOneOf(...field.items.map(({ key }) => String(key)).filter((key) => key !== "name"))(field),
);

export const volumes: Check = all(each(volume), unique("name"));

/** Every mount and device of a pod names one of its volumes, or one of the claims that its StatefulSet adds. */
export function mountsResolve(spec: Field, claimNames: ReadonlySet<string>): void {
  const declared = new Map(spec.at("volumes").items.map((item) => [item.at("name").text, item]));
  for (const container of [...spec.at("initContainers").items, ...spec.at("containers").items]) {
    const mounts = container.at("volumeMounts").pluck("name");
    const devices = container.at("volumeDevices").pluck("name");
    for (const name of [...mounts, ...devices]) {
      if (name.isSet && !declared.has(name.text) && !claimNames.has(name.text))
        name.refuse("names no volume of the pod");
    }
    const mounted = container.at("volumeMounts").textsAt("name");
    for (const name of devices) {
      const source = claimNames.has(name.text) ? undefined : declared.get(name.text);
      const isClaim = !source || source.at("persistentVolumeClaim").isSet || source.at("ephemeral").isSet;
      if (!isClaim) name.refuse("must name a claim, to be a block device");
      if (name.isSet && mounted.has(name.text)) name.refuse("must not be both a device and a mount");
    }
  }
}
