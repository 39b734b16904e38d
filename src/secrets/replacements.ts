/** The start of a line that gives a key its value, less the line's sign. */
const KEY = /^[-\s]*["']?[\w./-]{1,80}["']?\s*[:=]\s*["']?/;

/**
 * In the lines of a diff, hides the value of each key whose value the same edit hides on the other side. The Secrets
 * of a side that does not render are unknown, but what replaces a password is a password.
 */
export function hideReplacements(lines: readonly string[], mark: string): string[] {
  let edit = 0;
  const parsed = lines.map((line) => {
    const isChanged = /^[-+]/.test(line);
    if (!isChanged) edit++;
    const key = isChanged ? KEY.exec(line.slice(1))?.[0] : undefined;
    const place = `${edit} ${key?.replace(/["']/g, "")}`;
    return { line, sign: line.charAt(0), key, place };
  });
  const hidden = new Set(
    parsed.filter(({ line, key }) => key !== undefined && line.includes(mark)).map(({ sign, place }) => sign + place),
  );
  return parsed.map(({ line, sign, key = "", place }) =>
    !line.includes(mark) && hidden.has((sign === "+" ? "-" : "+") + place)
      ? sign + key.replace(/["']$/, "") + mark
      : line,
  );
}
