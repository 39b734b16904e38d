import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { BROWSER_IMPORT, browserModule } from "./scripts/build/browser.mjs";

/** These mock modules, the clock or the platform, so each file needs a process of its own. */
const ISOLATED = ["test/limits/**/*.test.ts", "test/system/**/*.test.ts"];

/** These start real servers and runners, so only `npm run test:services` runs them. */
const SERVICES = ["test/services/**/*.test.ts"];
const ALSO_IN_FIREFOX = ["test/report/html/reviewing.test.ts"];

/** Vitest starts with the largest files. The conformance tests are small but slow, and would end up running alone. */
class ConformanceFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlow = ({ moduleId }: TestSpecification) => Number(moduleId.includes("/test/conformance/"));
    return (await super.sort(files)).sort((one, other) => isSlow(other) - isSlow(one));
  }
}

export default defineConfig({
  plugins: [
    {
      name: "inline-browser-code",
      enforce: "pre",
      load: (id) => (id.endsWith(BROWSER_IMPORT) ? browserModule(id.slice(0, -BROWSER_IMPORT.length)) : undefined),
    },
  ],
  test: {
    projects: [
      // A worker loads the sources once, not once for each file.
      {
        extends: true,
        test: { name: "shared", include: ["test/**/*.test.ts"], exclude: [...ISOLATED, ...SERVICES], isolate: false },
      },
      { extends: true, test: { name: "isolated", include: ISOLATED } },
      {
        extends: true,
        test: {
          name: "services",
          include: process.env.WETDIFF_SERVICES ? [...SERVICES, ...ALSO_IN_FIREFOX] : [],
          env: { WETDIFF_BROWSER: "firefox" },
        },
      },
    ],
    sequence: { sequencer: ConformanceFirst },
    // No test asks the public CRD catalog. Those that need schemas serve their own.
    env: { WETDIFF_CRD_CATALOG: "off" },
    setupFiles: ["test/support/clean-up.ts"],
    // By default one core is spared, which on two is half the machine.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
