interface Store<K, V> {
  has(key: K): boolean;
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** The value that a Map or WeakMap holds for a key, computed on first use. */
export function memoize<K, V>(store: Store<K, V>, key: K, compute: () => V): V {
  if (!store.has(key)) store.set(key, compute());
  return store.get(key) as V;
}

/** A function that computes its result on the first call only. */
export function once<V>(compute: () => V): () => V {
  let held: { value: V } | undefined;
  return () => (held ??= { value: compute() }).value;
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) memoize(groups, keyOf(item), () => []).push(item);
  return groups;
}
