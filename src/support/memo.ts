interface Store<K, V> {
  has(key: K): boolean;
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** The value that a Map or WeakMap holds for a key, computed on first use. */
export function memoize<K, V>(store: Store<K, V>, key: K, compute: () => V): V {
  const known = store.get(key);
  if (known !== undefined || store.has(key)) return known as V;
  const value = compute();
  store.set(key, value);
  return value;
}

/**
 * A pure function of two objects, computed once for each pair. Equal documents are the very same object, so many
 * Applications bring the same pair.
 */
export function oncePerPair<A extends object, B extends object, V>(compute: (a: A, b: B) => V): (a: A, b: B) => V {
  const results = new WeakMap<A, WeakMap<B, V>>();
  return (a, b) =>
    memoize(
      memoize(results, a, () => new WeakMap<B, V>()),
      b,
      () => compute(a, b),
    );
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
