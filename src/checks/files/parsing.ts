import { parseYaml, splitDocuments } from "../../kubernetes/yaml/index.ts";
import { asFault, RefusedError } from "../../support/errors.ts";

/** Undefined if the text does not parse. */
export function unlessRefused<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    return void asFault(error);
  }
}

/** Why a text does not parse. The message never quotes the text. */
export function refusalOf(parse: () => unknown): RefusedError | undefined {
  try {
    parse();
    return undefined;
  } catch (error) {
    const fault = asFault(error);
    return fault instanceof RefusedError ? fault : undefined;
  }
}

export function parseYamlStream(text: string): unknown[] {
  return splitDocuments(text).map((document) => parseYaml(document.text));
}
