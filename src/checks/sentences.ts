/** Joins the parts that are there, and ends each with a full stop. */
export function sentences(...parts: (string | false | undefined)[]): string {
  return parts
    .flatMap((part) => (part ? [part.trim()] : []))
    .map((part) => (/[.!?]$/.test(part) || part.includes("\n") ? part : `${part}.`))
    .join(" ");
}
