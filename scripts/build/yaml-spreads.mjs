import fs from "node:fs";
import { transform } from "esbuild";

/**
 * js-yaml makes its parser's state as `{ ...options, position: 0 }`. Node 20 gives each such object a hidden class of its
 * own, so every read of the state misses its inline cache. With the spreads lowered, parsing is three times as fast.
 */
export const lowerYamlSpreads = {
  name: "lower-yaml-spreads",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]js-yaml\.mjs$/ }, async ({ path }) => {
      const { code } = await transform(fs.readFileSync(path), { supported: { "object-rest-spread": false } });
      return { contents: code };
    });
  },
};
