import { BlockList, isIPv4 } from "node:net";
import { once } from "../../support/memo.ts";

const metadataAddresses = once(() => {
  const list = new BlockList();
  list.addSubnet("169.254.0.0", 16);
  list.addSubnet("fe80::", 10, "ipv6");
  list.addSubnet("fd00:ec2::", 32, "ipv6");
  list.addAddress("100.100.100.200");
  list.addAddress("168.63.129.16");
  return list;
});

/** Whether a cloud hands out the runner's own tokens at this address. A pull request must not have us read them. */
export function isMetadataAddress(hostname: string): boolean {
  const address = hostname.replace(/^\[|\]$/g, "");
  if (address.includes(":")) return metadataAddresses().check(address, "ipv6");
  return isIPv4(address) && metadataAddresses().check(address, "ipv4");
}

export function isLoopback(hostname: string): boolean {
  return hostname === "localhost" || hostname === "[::1]" || /^127(?:\.\d+){3}$/.test(hostname);
}
