import vm from "node:vm";
import { stringAt } from "../support/json.ts";
import { once } from "../support/memo.ts";

const caller = once(() => ({ context: vm.createContext({}), script: new vm.Script("run()") }));

/** Runs synchronous work that a pull request could make endless, which only V8 can interrupt. Undefined if it had to. */
export function withinTime<T>(milliseconds: number, run: () => T): T | undefined {
  const { context, script } = caller();
  context.run = run;
  try {
    return script.runInContext(context, { timeout: milliseconds }) as T;
  } catch (error) {
    if (stringAt(error, "code") === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  }
}
