import { expect } from "vitest";

export const MIB = 2 ** 20;

/** Matches the fault that names this limit. */
export function pastLimit(limit: string, reason = "limit") {
  return expect.objectContaining({ reason, message: expect.stringContaining(`limit of ${limit}`) });
}

export function* forever<T>(item: T) {
  for (;;) yield item;
}

export function times<T>(count: number, make: (index: number) => T) {
  return Array.from({ length: count }, (_, index) => make(index));
}
