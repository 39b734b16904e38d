import { dnsSubdomain } from "../../names.ts";
import {
  all,
  between,
  type Check,
  exactlyOneOf,
  fields,
  forAll,
  matches,
  notEmpty,
  oneOf,
  required,
} from "../checks.ts";
import { anyCase, maxLength, noBacksteps } from "./common.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

export const csiDriverName: Check = all(maxLength(63), matches(anyCase(dnsSubdomain)));

function needs(names: string, others: Record<string, Check> = {}): Check {
  return fields({ ...forAll(names, required()), ...others });
}

const byte: Check = between(0, 255);

/** The sources that a pod's volume and a PersistentVolume have in common. */
export const STORAGE_SOURCES: Readonly<Record<string, Check>> = {
  hostPath: fields({
    path: required(noBacksteps),
    type: oneOf("DirectoryOrCreate", "Directory", "FileOrCreate", "File", "Socket", "CharDevice", "BlockDevice"),
  }),
  nfs: needs("server", {
    path: required(matches((path) => (path.startsWith("/") ? undefined : "must be an absolute path"))),
  }),
  awsElasticBlockStore: needs("volumeID", { partition: byte }),
  azureDisk: needs("diskName diskURI", {
    cachingMode: notEmpty(oneOf("None", "ReadOnly", "ReadWrite")),
    kind: notEmpty(oneOf("Shared", "Dedicated", "Managed")),
  }),
  azureFile: needs("secretName shareName"),
  cephfs: needs("monitors"),
  cinder: needs("volumeID"),
  fc: fields({ lun: byte }, exactlyOneOf("targetWWNs", "wwids")),
  flexVolume: needs("driver"),
  flocker: exactlyOneOf("datasetName", "datasetUUID"),
  gcePersistentDisk: needs("pdName", { partition: byte }),
  glusterfs: needs("endpoints path"),
  iscsi: needs("targetPortal", {
    iqn: required(matches((name) => (/^(iqn|eui|naa)/.test(name) ? undefined : "must start with iqn, eui or naa"))),
    lun: byte,
  }),
  photonPersistentDisk: needs("pdID"),
  portworxVolume: needs("volumeID"),
  quobyte: needs("registry volume"),
  rbd: needs("monitors image"),
  scaleIO: needs("gateway system volumeName"),
  storageos: needs("volumeName"),
  vsphereVolume: needs("volumePath"),
};
