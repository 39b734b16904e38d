import type { TemplateFunction, Value } from "./values.ts";

// Mirrors Go 1.26: src/text/template/parse/node.go.

export interface Template {
  readonly text: string;
  readonly body: readonly Statement[];
  /** What `define` and `block` declared. */
  readonly definitions: ReadonlyMap<string, readonly Statement[]>;
}

export type Statement =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "action"; readonly pipeline: Pipeline }
  | Control
  | {
      readonly type: "template";
      readonly name: string;
      readonly pipeline: Pipeline | undefined;
      readonly span: TemplateSpan;
    }
  | { readonly type: "break" | "continue" };

export interface Control {
  readonly type: "if" | "with" | "range";
  readonly pipeline: Pipeline;
  readonly body: readonly Statement[];
  readonly otherwise: readonly Statement[];
}

/** Offsets in the template's text. */
export interface TemplateSpan {
  readonly start: number;
  readonly end: number;
}

export interface Pipeline {
  /** The variables that take its result. */
  readonly variables: readonly string[];
  /** True for `=`, false for `:=`. */
  readonly assigns: boolean;
  readonly commands: readonly PipelineCommand[];
}

export interface PipelineCommand {
  readonly head: Operand;
  readonly args: readonly Operand[];
  readonly span: TemplateSpan;
}

export type Operand =
  | Literal
  | { readonly type: "dot" | "nil" }
  | { readonly type: "variable"; readonly name: string }
  | { readonly type: "function"; readonly name: string; readonly callee: TemplateFunction }
  | { readonly type: "pipeline"; readonly pipeline: Pipeline }
  | { readonly type: "field"; readonly receiver: Operand; readonly name: string };

export interface Literal {
  readonly type: "literal";
  readonly source: string;
  /** What it is where any type will do. */
  readonly value: Value;
  /** What it is as an integer or a float argument, if it can be one. */
  readonly integer?: bigint;
  readonly float?: number;
}
