import type { RuleName } from "../../../src/model/rules.ts";
import type { Files } from "../../support/files.ts";

/** A faulty pull request, the advice that it gets, and the same pull request with that advice followed. */
export interface Remedy {
  rule: RuleName;
  title: string;
  base: Files;
  faulty: Files;
  advice: RegExp;
  /** Pull requests, each merged before the next. A function is given the finding's message. */
  fixed: Files[] | ((message: string) => Files[]);
  /** A warning that the remedy itself calls for. */
  leaves?: RegExp;
}
