// A Go layout shows how the time "Mon Jan 2 15:04:05 -0700 MST 2006" would be written.
// Mirrors Go 1.26: src/time/format.go.

const ELEMENT =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|2006|002|0[1-6]|15|__2|_2(?!006)|[1-5]|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?!\d))/;

/** The layout's parts: text at even places, and elements at odd ones. */
export function splitLayout(layout: string): string[] {
  return layout.split(ELEMENT);
}

export function isFraction(element: string): boolean {
  return /^[.,]/.test(element);
}

export function isOffset(element: string): boolean {
  return /^[-Z]/.test(element);
}
