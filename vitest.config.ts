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
    // By default one core is spared, which on two is half the machine.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
