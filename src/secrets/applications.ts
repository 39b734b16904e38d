import type { App } from "../model/fleet.ts";
import { mentioning, NAMES_SECRET } from "../queries/prefilters.ts";
import { asFault } from "../support/errors.ts";
import { type JsonObject, stringAt, toJsonText } from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import { MAY_NAME_CREDENTIAL } from "./keys.ts";
import { credentialsIn, secretValuesInObject } from "./object-values.ts";
import { isWord } from "./shapes.ts";

/** Reads the secret values of Applications. An object that many of them share is read once. */
export interface ValueReader {
  /** Those in its spec, and in the parameters that a set made it from. Renders nothing. */
  ofSpec(app: App): string[];
  /** Those in these objects of it. */
  ofObjects(app: App, objects: readonly { readonly object: JsonObject }[]): string[];
  /** Renders it, and parses only the documents that may be Secrets. Empty if it fails to render. */
  ofSecrets(app: App): Promise<string[]>;
}

export function openValueReader(): ValueReader {
  const known = new WeakMap<JsonObject, string[]>();
  const ofObjects: ValueReader["ofObjects"] = (app, objects) => {
    const values = objects.flatMap(({ object }) =>
      memoize(known, object, () => [...new Set(secretValuesInObject(object))]),
    );
    // These stand in the reports anyway. A word is kept, since it is hidden only where it is used as a credential.
    const names = [
      app.name,
      app.environment,
      app.cluster.name,
      stringAt(app.manifest, "spec", "destination", "namespace"),
    ];
    return values.filter((value) => isWord(value) || !names.includes(value));
  };
  return {
    ofSpec: (app) => specsOf(app).flatMap((spec) => memoize(known, spec, () => credentialsIn(spec))),
    ofObjects,
    async ofSecrets(app) {
      const objects = await app.preparation.render(/Secret/).catch(asFault);
      return objects instanceof Error
        ? []
        : ofObjects(
            app,
            objects.filter(({ object }) => object.apiVersion !== "argoproj.io/v1alpha1"),
          );
    },
  };
}

/** Those that may have secret values: their inputs name a Secret, or their spec may name a credential. Renders nothing. */
export async function appsWithSecrets(apps: readonly App[]): Promise<App[]> {
  const namingSecrets = new Set(await mentioning(apps, NAMES_SECRET));
  return apps.filter((app) => namingSecrets.has(app) || MAY_NAME_CREDENTIAL.test(specTextOf(app)));
}

/** What `ValueReader.ofSpec` reads, as text to search. */
export function specTextOf(app: App): string {
  return toJsonText(specsOf(app));
}

function specsOf({ manifest, definition }: App): JsonObject[] {
  return definition.generated ? [manifest, definition.generated.parameters] : [manifest];
}
