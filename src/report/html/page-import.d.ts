/** A page's entry point, bundled for the browser by scripts/build/browser.mjs. */
declare module "*?page" {
  export const script: string;
  export const style: string;
}
