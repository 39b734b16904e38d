/** The name that another is most likely a misspelling of: by a letter or two, by case, or by the order of its words. */
export function likelyMeant(written: string, names: Iterable<string>): string | undefined {
  const [spelt, sorted] = [wordsOf(written).join(""), wordsOf(written).sort().join()];
  const allowed = spelt.length < 4 ? 0 : spelt.length < 9 ? 1 : 2;
  let best: { name: string; distance: number } | undefined;
  for (const name of names) {
    const words = wordsOf(name);
    // `node1` beside `node2` is another thing, not a slip.
    if (name === written || name.replace(/\d/g, "") === written.replace(/\d/g, "")) continue;
    if (Math.abs(words.join("").length - spelt.length) > allowed) continue;
    const distance = words.toSorted().join() === sorted ? 0 : editDistance(spelt, words.join(""));
    if (distance < (best?.distance ?? allowed + 1)) best = { name, distance };
  }
  return best?.name;
}

function wordsOf(name: string): string[] {
  return name.split(/[-_.]|(?<=[a-z\d])(?=[A-Z])/).map((word) => word.toLowerCase());
}

/** How many letters must be added, dropped, changed, or swapped with the next. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, index) => index)];
  const at = (i: number, j: number): number => rows[i]?.[j] ?? Infinity;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? at(i - 2, j - 2) + 1 : Infinity;
      row.push(Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, at(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]), swapped));
    }
  }
  return at(a.length, b.length);
}
