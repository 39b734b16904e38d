import { qualifiedName } from "../../names.ts";
import { ONE, parseQuantity } from "../../quantity.ts";
import { all, type Check, each, fields, keys, required, unique } from "../checks.ts";
import type { Field } from "../field.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

const COMPUTE = /^(cpu|memory|ephemeral-storage|hugepages-.*)$/;
const COUNTED =
  /^(pods|resourcequotas|services(\.nodeports|\.loadbalancers)?|replicationcontrollers|secrets|configmaps|persistentvolumeclaims)$/;
const BUDGETED = /^(requests\.(storage|hugepages-.*)|(requests|limits)\.(cpu|memory|ephemeral-storage))$/;

export function containerResourceName(name: string): string | undefined {
  if (name.includes("/")) return qualifiedName(name);
  return COMPUTE.test(name)
    ? qualifiedName(name)
    : "must be cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain";
}

export function quotaResourceName(name: string): string | undefined {
  const isKnown = name.includes("/") || [COMPUTE, COUNTED, BUDGETED].some((names) => names.test(name));
  return isKnown ? qualifiedName(name) : "must be a resource that quotas know, or a name with a domain";
}

export const positiveQuantity: Check = (field) => {
  if (field.quantity !== undefined && field.quantity <= 0n) field.refuse("must be more than zero");
};

/** The values of a map of resources. */
export const amounts: Check = each((amount) => {
  const name = String(amount.key);
  const { quantity = 0n } = amount;
  if (quantity < 0n) amount.refuse("must not be negative");
  if ((isExtended(name) || COUNTED.test(name)) && quantity % ONE !== 0n) amount.refuse("must be a whole number");
});

export const resourceList: Check = all(keys(containerResourceName), amounts);

export const resources: Check = fields(
  {
    limits: resourceList,
    requests: resourceList,
    claims: all(each(fields({ name: required() })), unique("name", "request")),
  },
  requestsWithinLimits,
  hugePages,
);

function requestsWithinLimits(field: Field): void {
  for (const request of field.at("requests").items) {
    const name = String(request.key);
    const limit = field.at("limits", name).quantity;
    const asked = inMillis(request.quantity ?? 0n);
    if (isExtended(name) || name.startsWith("hugepages-")) {
      if (limit === undefined || asked !== inMillis(limit))
        request.refuse("needs an equal limit, as this resource cannot be overcommitted");
    } else if (limit !== undefined && asked > inMillis(limit)) request.refuse("must not be more than its limit");
  }
}

function hugePages(field: Field): void {
  const entries = [...field.at("limits").items, ...field.at("requests").items];
  const pages = entries.filter(({ key }) => String(key).startsWith("hugepages-"));
  for (const amount of pages) {
    const size = parseQuantity(String(amount.key).replace("hugepages-", ""));
    if (!size || (amount.quantity ?? 0n) % size !== 0n)
      amount.refuse("must be a multiple of the page size in its name");
  }
  if (entries.some(({ key }) => key === "cpu" || key === "memory")) return;
  pages[0]?.refuse("needs cpu or memory beside it");
}

/** The server rounds resources up to thousandths. */
function inMillis(quantity: bigint): bigint {
  const milli = ONE / 1000n;
  return (quantity + milli - 1n) / milli;
}

function isExtended(name: string): boolean {
  return name.includes("/") && !name.includes("kubernetes.io/") && !name.startsWith("requests.");
}
