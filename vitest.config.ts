import { defineConfig } from "vitest/config";
import { BROWSER_IMPORT, browserModule } from "./scripts/build/browser.mjs";

export default defineConfig({
  plugins: [
    {
      name: "inline-browser-code",
      enforce: "pre",
      load: (id) => (id.endsWith(BROWSER_IMPORT) ? browserModule(id.slice(0, -BROWSER_IMPORT.length)) : undefined),
    },
  ],
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/clean-up.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
