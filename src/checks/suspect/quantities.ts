import { isCrd } from "../../kubernetes/identity.ts";
import { ONE, parseQuantity } from "../../kubernetes/quantity.ts";
import type { Resource } from "../../model/fleet.ts";
import { describe } from "../../queries/describe.ts";
import { scalarsIn } from "../../support/fields.ts";
import type { Hazard } from "../hazards.ts";
import { sentences } from "../sentences.ts";

const BYTE_RESOURCES = new Set<unknown>(["memory", "storage", "ephemeral-storage"]);
/** Nothing runs in fewer bytes, or stores its data in them. */
const FEWEST_BYTES = 100_000n;
/** Few nodes have so many cores, and `100m` is the commonest request of all. */
const MOST_CORES = 100n;

/** Requests and limits whose unit is wrong or missing. */
export function oddQuantitiesOf(resource: Resource): Hazard[] {
  if (isCrd(resource)) return [];
  return scalarsIn(resource.object.spec, ["spec"]).flatMap(({ path, value }) => {
    const [parent, bound, name] = path.slice(-3);
    if (!/resources$/i.test(String(parent)) || (bound !== "requests" && bound !== "limits")) return [];
    const size = parseQuantity(value);
    if (!size || typeof value === "object") return [];
    const text = String(value);
    const number = text.replace(/[a-z]+$/i, "");
    const hazard = (meaning: string, meant: string): Hazard[] => {
      const fact = `${describe(resource)} has ${bound}.${name}: ${text}, which is ${meaning}`;
      return [{ key: `${bound} ${name} ${text}`, path, message: sentences(fact, `Did you mean ${meant}?`) }];
    };
    if (BYTE_RESOURCES.has(name) && size < FEWEST_BYTES * ONE && /[\dm]$/.test(text)) {
      const unit = name === "storage" || Number(number) < 16 ? "Gi" : "Mi";
      return hazard(text.endsWith("m") ? `${number} thousandths of a byte` : `${number} bytes`, number + unit);
    }
    // A pool of nodes, such as Karpenter's, may well be limited to that many.
    const isTooMany = name === "cpu" && size >= MOST_CORES * ONE && !/Provisioner|Pool|Quota/.test(resource.kind);
    return isTooMany ? hazard(`${(size / ONE).toLocaleString("en")} whole cores`, `${number}m`) : [];
  });
}
