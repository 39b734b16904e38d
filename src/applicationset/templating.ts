import { FieldError } from "../argocd/field-error.ts";
import { executeTemplate, type MissingKey, TemplateError } from "../gotemplate/index.ts";
import { formatPath } from "../kubernetes/server/problem.ts";
import { parseYaml } from "../kubernetes/yaml/index.ts";
import { NotEvaluatedError, RefusedError } from "../support/errors.ts";
import type { FieldPath } from "../support/json.ts";
import { MAX_SET_OUTPUT, MAX_SET_TEMPLATE_MS } from "../support/limits.ts";
import { executeFasttemplate } from "./fasttemplate.ts";
import type { Parameters } from "./parameters.ts";

// Mirrors Argo CD v3.5.1: applicationset/utils/utils.go.

const MISSING_KEY_MODES: readonly MissingKey[] = ["default", "invalid", "zero", "error"];

/** One ApplicationSet's template syntax. Each `path` says where the text stands in the set, for errors. */
export interface Templating {
  readonly isGo: boolean;
  renderText(text: string, parameters: Parameters, path: FieldPath): string;
  /** As `renderText`, but leaves a text that needs a missing parameter whole, for a later pass. */
  renderIfPossible(text: string, parameters: Parameters, path: FieldPath): string;
}

export function openTemplating(spec: { goTemplate?: boolean; goTemplateOptions?: string[] }): Templating {
  const isGo = spec.goTemplate === true;
  const configured = isGo ? missingKeyOf(spec.goTemplateOptions ?? []) : "default";
  const spent = { characters: 0, milliseconds: 0 };

  function execute(text: string, parameters: Parameters, missingKey: MissingKey): string {
    if (!text.includes("{{")) return text;
    const output = isGo ? executeGo(text, parameters, missingKey) : executeFasttemplate(text, parameters);
    spent.characters += output.length;
    if (spent.characters > MAX_SET_OUTPUT) throw pastLimit(`Its templates print over ${MAX_SET_OUTPUT} characters`);
    return output;
  }

  function executeGo(text: string, parameters: Parameters, missingKey: MissingKey): string {
    if (spent.milliseconds > MAX_SET_TEMPLATE_MS)
      throw pastLimit(`Its templates run for over ${MAX_SET_TEMPLATE_MS} ms`);
    const started = performance.now();
    try {
      return executeTemplate(text, parameters, { missingKey, parseYaml });
    } finally {
      spent.milliseconds += performance.now() - started;
    }
  }

  function renderText(text: string, parameters: Parameters, path: FieldPath): string {
    try {
      return execute(text, parameters, configured);
    } catch (error) {
      throw faultAt(path, error);
    }
  }

  function renderIfPossible(text: string, parameters: Parameters, path: FieldPath): string {
    try {
      return execute(text, parameters, "error");
    } catch (error) {
      // Argo CD, too, tells these errors by their wording.
      if (error instanceof TemplateError && /map has no entry for key|can't evaluate field/.test(error.message))
        return text;
      throw faultAt(path, error);
    }
  }

  return { isGo, renderText, renderIfPossible };
}

/** The error for a set that exceeds one of wetdiff's limits. Argo CD has none, so it counts as not evaluated. */
export function pastLimit(what: string): NotEvaluatedError {
  return new NotEvaluatedError(`${what}, which is past wetdiff's limit for one ApplicationSet.`, {
    reason: "limit",
    remedy: "Split the ApplicationSet, or simplify it.",
  });
}

function missingKeyOf(options: readonly string[]): MissingKey {
  const modes = options.map((option, index) => {
    const mode = MISSING_KEY_MODES.find((candidate) => option === `missingkey=${candidate}`);
    if (mode) return mode;
    const message = `The ApplicationSet controller panics on the goTemplateOptions entry "${option}". Only missingkey=default, invalid, zero and error exist.`;
    throw new FieldError(["spec", "goTemplateOptions", index], message);
  });
  return modes.at(-1) ?? "default";
}

function faultAt(path: FieldPath, error: unknown): unknown {
  if (!(error instanceof TemplateError || error instanceof RefusedError)) return error;
  const message = `${formatPath(path)}: ${error.message}`;
  if (error instanceof TemplateError && error.kind === "limit") return pastLimit(message);
  return new FieldError(path, message, { cause: error });
}
