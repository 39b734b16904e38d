/** The project's `owner/name` on GitHub. */
const PROJECT_SLUG = "wetdiff/wetdiff";

export const PROJECT_URL = `https://github.com/${PROJECT_SLUG}`;

/** What follows `uses:` in a workflow. */
export const ACTION_REFERENCE = `${PROJECT_SLUG}@v1`;

/** A page of the manual, such as "rules.md#immutable-field". */
export function docsUrl(page: string): string {
  return `${PROJECT_URL}/blob/v1/docs/${page}`;
}

/** Where editors and validators fetch one of our JSON Schemas. */
export function schemaUrl(name: "config" | "plan"): string {
  return `https://raw.githubusercontent.com/${PROJECT_SLUG}/v1/schemas/${name}.schema.json`;
}
