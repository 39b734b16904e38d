/** The default of the server's `--service-node-port-range`. */
export const [FIRST_NODE_PORT, LAST_NODE_PORT] = [30_000, 32_767];

/** Whether it is a port, but one that only a cluster with a range of its own gives out. */
export function isUnusualNodePort(port: unknown): boolean {
  return typeof port === "number" && port >= 1 && port <= 65_535 && (port < FIRST_NODE_PORT || port > LAST_NODE_PORT);
}
