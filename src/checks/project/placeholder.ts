/** What Go templates print for a missing key. */
export const NO_VALUE = "<no value>";

/** Whether a template left something unfilled. Other rules keep quiet about such a value: it has one cause, and one finding. */
export function hasPlaceholder(text: string | undefined = ""): boolean {
  const open = text.indexOf("{{");
  return (open >= 0 && text.includes("}}", open)) || text.includes(NO_VALUE);
}
