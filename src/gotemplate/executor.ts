import { toValidText } from "./bytes.ts";
import { fail, locateError } from "./errors.ts";
import { evaluatePipeline, findVariable, type TemplateExecution, type TemplateScope } from "./evaluator.ts";
import { formatValue } from "./format/value.ts";
import { checkDepth, checkLength, spend, withLimits } from "./limits.ts";
import type { Control, Statement, Template } from "./syntax.ts";
import { Int, integerOf, isMap, isTrue, sortedEntries, typeOf, type Value } from "./values.ts";

// Mirrors Go 1.26: src/text/template/exec.go.

type Jump = "break" | "continue" | undefined;

/** Runs a parsed template's statements, and returns what they wrote. */
export function executeParsed(template: Template, data: Value, settings: Omit<TemplateExecution, "span">): string {
  const execution: TemplateExecution = { ...settings, span: { start: 0, end: 0 } };
  let output = "";
  let depth = 0;

  function write(text: string): void {
    checkLength(output.length + text.length);
    output += text;
  }

  function runTemplate(body: readonly Statement[], dot: Value): void {
    checkDepth(++depth);
    runAll(body, { execution, dot, variables: [{ name: "$", value: dot }] });
    depth--;
  }

  function runAll(statements: readonly Statement[], scope: TemplateScope): Jump {
    for (const statement of statements) {
      spend(1);
      const jump = run(statement, scope);
      if (jump) return jump;
    }
    return undefined;
  }

  function run(statement: Statement, scope: TemplateScope): Jump {
    switch (statement.type) {
      case "text":
        write(statement.text);
        return undefined;
      case "action": {
        const value = evaluatePipeline(statement.pipeline, scope);
        if (!statement.pipeline.variables.length) write(value === undefined ? "<no value>" : formatValue(value));
        return undefined;
      }
      case "template": {
        execution.span = statement.span;
        const body = template.definitions.get(statement.name) ?? fail(`template "${statement.name}" not defined`);
        runTemplate(body, statement.pipeline && evaluatePipeline(statement.pipeline, scope));
        return undefined;
      }
      case "break":
      case "continue":
        return statement.type;
      default: {
        const declared = scope.variables.length;
        const jump = runControl(statement, scope);
        scope.variables.length = declared;
        return jump;
      }
    }
  }

  function runControl(control: Control, scope: TemplateScope): Jump {
    const value = evaluatePipeline(control.pipeline, scope);
    if (control.type === "range") return runRange(control, value, scope);
    if (!isTrue(value)) return runAll(control.otherwise, scope);
    return runAll(control.body, control.type === "with" ? { ...scope, dot: value } : scope);
  }

  function runRange({ pipeline, body, otherwise }: Control, collection: Value, scope: TemplateScope): Jump {
    const variables = pipeline.variables.map((name) => findVariable(name, scope));
    const [element, index] = variables.reverse();
    if (index && integerOf(collection) !== undefined) fail("can't use a number to iterate over more than one variable");
    const declared = scope.variables.length;
    let isEmpty = true;
    for (const [key, dot] of iterate(collection)) {
      spend(1);
      isEmpty = false;
      if (element) element.value = dot;
      if (index) index.value = key;
      const jump = runAll(body, { ...scope, dot });
      scope.variables.length = declared;
      if (jump === "break") break;
    }
    if (!isEmpty) return undefined;
    // Go ends only this loop at a `break` in its `else`, though the parser let it stand for the sake of an outer one.
    return runAll(otherwise, scope) === "continue" ? "continue" : undefined;
  }

  try {
    withLimits(() => runTemplate(template.body, data));
  } catch (error) {
    const { start, end } = execution.span;
    throw locateError(error, { text: template.text, offset: start, action: template.text.slice(start, end).trim() });
  }
  return toValidText(output);
}

function* iterate(collection: Value): Iterable<[key: Value, element: Value]> {
  const count = integerOf(collection);
  if (count !== undefined) {
    for (let i = 0n; i < count; i++) yield [undefined, collection instanceof Int ? new Int(i, collection.type) : i];
  } else if (Array.isArray(collection)) {
    for (const [index, element] of collection.entries()) yield [new Int(index), element];
  } else if (isMap(collection)) {
    yield* sortedEntries(collection);
  } else if (collection !== undefined) {
    fail(`range can't iterate over a ${typeOf(collection)}`);
  }
}
