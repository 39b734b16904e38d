// Mirrors Kubernetes v1.34: staging/src/k8s.io/apimachinery/pkg/util/validation/validation.go.

/** What is wrong with a text, worded to follow it ("must be ..."), or undefined if nothing is. */
export type Syntax = (text: string) => string | undefined;

const LABEL = "[a-z0-9](?:[-a-z0-9]*[a-z0-9])?";
const LOWER_CASE = "must be lower-case letters, digits";
const ENDS = "and start and end with a letter or digit";

/** A syntax from a length and a pattern. The length is tried first, which also bounds the pattern's work. */
export function syntax(maxLength: number, pattern: RegExp, requirement: string): Syntax {
  return (text) => {
    if (text.length > maxLength) return `must be at most ${maxLength} characters, but has ${text.length}`;
    return pattern.test(text) ? undefined : requirement;
  };
}

export const dnsLabel: Syntax = syntax(63, new RegExp(`^${LABEL}$`), `${LOWER_CASE} and "-", ${ENDS}`);

export const dnsSubdomain: Syntax = syntax(
  253,
  new RegExp(`^${LABEL}(?:\\.${LABEL})*$`),
  `${LOWER_CASE}, "-" and ".", ${ENDS}`,
);

/** RFC 1035, which Service names follow. */
export const dnsLabelFromLetter: Syntax = syntax(
  63,
  /^[a-z](?:[-a-z0-9]*[a-z0-9])?$/,
  `${LOWER_CASE} and "-", start with a letter, and end with a letter or digit`,
);

export const labelValue: Syntax = syntax(
  63,
  /^(?:[a-z0-9](?:[-\w.]*[a-z0-9])?)?$/i,
  `must be letters, digits, "-", "_" and ".", ${ENDS}`,
);

export const portName: Syntax = syntax(
  15,
  /^(?=.*[a-z])[a-z0-9]+(?:-[a-z0-9]+)*$/,
  `${LOWER_CASE} and single inner "-", with at least one letter`,
);

/** A key of a ConfigMap or Secret. */
export const dataKey: Syntax = syntax(
  253,
  /^(?!\.$|\.\.)[-.\w]+$/,
  'must be letters, digits, "-", "_" and ".", and not start with ".."',
);

/** The loosest names, those of RBAC. */
export const pathSegment: Syntax = syntax(
  Infinity,
  /^(?!\.\.?$)[^/%]*$/,
  'must not hold "/" or "%", nor be "." or ".."',
);

/** A label's key, and any other name with an optional domain before a slash. */
export function qualifiedName(text: string): string | undefined {
  const parts = text.split("/");
  if (parts.length > 2) return 'must have at most one "/"';
  const [name = "", prefix] = parts.reverse();
  if (!name) return "must have a name";
  if (prefix === undefined) return labelValue(name);
  const inPrefix = dnsSubdomain(prefix);
  const inName = labelValue(name);
  return inPrefix ? `has a prefix that ${inPrefix}` : inName && `has a part after the "/" that ${inName}`;
}
