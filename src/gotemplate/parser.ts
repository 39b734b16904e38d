import { fail, locateError } from "./errors.ts";
import { type Token, tokenize } from "./lexer.ts";
import { checkDepth } from "./limits.ts";
import { characterLiteral, numberLiteral, stringLiteral } from "./literals.ts";
import type { Control, Operand, Pipeline, PipelineCommand, Statement, Template } from "./syntax.ts";
import type { TemplateFunction } from "./values.ts";

// Mirrors Go 1.26: src/text/template/parse/parse.go.

/** The name under which Argo CD parses every template, and by which one can call or replace itself. */
const MAIN = "base";

type FindFunction = (name: string) => TemplateFunction | undefined;

/** Unknown functions and variables are errors here, even in a branch that would never run. */
export function parseTemplate(text: string, findFunction: FindFunction): Template {
  const parser = new Parser(tokenize(text), findFunction);
  try {
    parser.parseAll();
  } catch (error) {
    throw locateError(error, { text, offset: parser.peek().start });
  }
  return { text, body: parser.definitions.get(MAIN) ?? [], definitions: parser.definitions };
}

class Parser {
  readonly definitions = new Map<string, readonly Statement[]>();
  private readonly tokens: readonly Token[];
  private readonly findFunction: FindFunction;
  private position = 0;
  private depth = 0;
  private variables = ["$"];
  private inLoop = false;

  constructor(tokens: readonly Token[], findFunction: FindFunction) {
    this.tokens = tokens;
    this.findFunction = findFunction;
  }

  parseAll(): void {
    const body = this.statements();
    if (this.peek().type !== "end of file") fail(`unexpected {{${this.peek(1).text}}}`, "parse");
    this.define(MAIN, body);
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)] as Token;
  }

  private next(): Token {
    const token = this.peek();
    this.position++;
    return token;
  }

  /** Takes the next token if it is this keyword or symbol. */
  private accept(text: string): boolean {
    const matches = this.peek().text === text && this.peek().type !== "text";
    if (matches) this.position++;
    return matches;
  }

  private expect(type: Token["type"], context: string): Token {
    return this.peek().type === type ? this.next() : this.unexpected(context);
  }

  private unexpected(context: string): never {
    const { type, text } = this.peek();
    return fail(type === "end of file" ? "unexpected EOF" : `unexpected "${text}" in ${context}`, "parse");
  }

  /** Up to the next `else`, `end` or the end of the text. */
  private statements(): Statement[] {
    checkDepth(++this.depth);
    const statements: Statement[] = [];
    for (let token = this.peek(); token.type !== "end of file"; token = this.peek()) {
      if (token.type === "open" && ["else", "end"].includes(this.peek(1).text)) break;
      this.next();
      if (token.type === "text") statements.push({ type: "text", text: token.text });
      else if (this.depth === 1 && this.accept("define")) this.definition();
      else statements.push(this.action());
    }
    this.depth--;
    return statements;
  }

  private action(): Statement {
    const { text: keyword } = this.peek();
    switch (keyword) {
      case "if":
      case "with":
      case "range":
        this.next();
        return this.control(keyword);
      case "break":
      case "continue":
        this.next();
        this.expect("close", `{{${keyword}}}`);
        return this.inLoop ? { type: keyword } : fail(`{{${keyword}}} outside {{range}}`, "parse");
      case "template":
      case "block":
        return this.invocation();
      default:
        return { type: "action", pipeline: this.closedPipeline("command") };
    }
  }

  private control(type: Control["type"]): Control {
    const { inLoop } = this;
    const declared = this.variables.length;
    const pipeline = this.closedPipeline(type);
    this.inLoop ||= type === "range";
    const body = this.statements();
    this.inLoop = inLoop;
    const otherwise = this.elseBranch(type);
    this.variables.length = declared;
    return { type, pipeline, body, otherwise };
  }

  /** Reads through the `end`, which a chain of `else if` or `else with` shares. */
  private elseBranch(type: Control["type"]): Statement[] {
    let statements: Statement[] = [];
    if (this.peek(1).text === "else") {
      this.position += 2;
      if (type !== "range" && this.accept(type)) return [this.control(type)];
      this.expect("close", "else");
      statements = this.statements();
    }
    this.end(type);
    return statements;
  }

  private end(context: string): void {
    this.expect("open", context);
    if (!this.accept("end")) this.unexpected(context);
    this.expect("close", "end");
  }

  private definition(): void {
    const name = stringLiteral(this.expect("string", "define clause").text).value;
    this.expect("close", "define clause");
    this.definitionBody(name);
  }

  private invocation(): Statement {
    const { text: keyword, start } = this.next();
    const name = stringLiteral(this.expect("string", `${keyword} clause`).text).value;
    const isBare = keyword === "template" && this.peek().type === "close";
    const pipeline = isBare ? undefined : this.pipeline(`${keyword} clause`);
    const span = { start, end: this.expect("close", `${keyword} clause`).start };
    if (keyword === "block") this.definitionBody(name);
    return { type: "template", name, pipeline, span };
  }

  /** A definition sees none of the variables and loops around it. */
  private definitionBody(name: string): void {
    const { variables, inLoop } = this;
    this.variables = ["$"];
    this.inLoop = false;
    this.define(name, this.statements());
    this.end("define clause");
    this.variables = variables;
    this.inLoop = inLoop;
  }

  private define(name: string, body: readonly Statement[]): void {
    const earlier = this.definitions.get(name);
    if (!earlier || isBlank(earlier)) this.definitions.set(name, body);
    else if (!isBlank(body)) fail(`multiple definition of template "${name}"`, "parse");
  }

  private closedPipeline(context: string): Pipeline {
    const pipeline = this.pipeline(context);
    this.expect("close", context);
    return pipeline;
  }

  private pipeline(context: string): Pipeline {
    const declaration = this.declaration(context);
    const commands: PipelineCommand[] = [];
    while (!this.atPipelineEnd()) {
      const command = this.command();
      if (commands.length && ["literal", "dot", "nil"].includes(command.head.type)) {
        fail(`non executable command in pipeline stage ${commands.length + 1}`, "parse");
      }
      commands.push(command);
      this.accept("|");
    }
    if (!commands.length) fail(`missing value for ${context}`, "parse");
    return { ...declaration, commands };
  }

  private atPipelineEnd(): boolean {
    return this.peek().type === "close" || this.peek().text === ")";
  }

  private declaration(context: string): Omit<Pipeline, "commands"> {
    const variables: string[] = [];
    while (this.peek().type === "variable" && [",", ":=", "="].includes(this.peek(1).text)) {
      const name = this.next().text;
      variables.push(name);
      this.variables.push(name);
      const symbol = this.next().text;
      if (symbol !== ",") return { variables, assigns: symbol === "=" };
      if (context !== "range" || variables.length > 1) fail(`too many declarations in ${context}`, "parse");
      if (this.peek().type !== "variable") fail("range can only initialize variables", "parse");
    }
    return { variables, assigns: false };
  }

  private command(): PipelineCommand {
    const { start } = this.peek();
    const head = this.operand();
    const args: Operand[] = [];
    while (!this.atPipelineEnd() && this.peek().text !== "|") {
      if (!this.peek().spaced) this.unexpected("operand");
      args.push(this.operand());
    }
    return { head, args, span: { start, end: this.peek().start } };
  }

  private operand(): Operand {
    let operand: Operand = this.peek().type === "field" ? this.field({ type: "dot" }) : this.term();
    while (this.peek().type === "field" && !this.peek().spaced) {
      if (["literal", "dot", "nil"].includes(operand.type)) this.unexpected("operand");
      operand = this.field(operand);
    }
    return operand;
  }

  private field(receiver: Operand): Operand {
    return { type: "field", receiver, name: this.next().text.slice(1) };
  }

  private term(): Operand {
    const { type, text } = this.next();
    if (type === "string") return stringLiteral(text);
    if (type === "number") return numberLiteral(text);
    if (type === "character") return characterLiteral(text);
    if (type === "dot") return { type };
    if (type === "word") return this.word(text);
    if (type === "variable") {
      return this.variables.includes(text) ? { type, name: text } : fail(`undefined variable "${text}"`, "parse");
    }
    if (text !== "(") fail(`unexpected "${text}" in command`, "parse");
    checkDepth(++this.depth);
    const pipeline = this.pipeline("parenthesized pipeline");
    this.depth--;
    return this.accept(")") ? { type: "pipeline", pipeline } : fail("unclosed left paren", "parse");
  }

  private word(name: string): Operand {
    if (name === "nil") return { type: "nil" };
    if (name === "true" || name === "false") return { type: "literal", source: name, value: name === "true" };
    const callee = this.findFunction(name) ?? fail(`function "${name}" not defined`, "parse");
    return { type: "function", name, callee };
  }
}

function isBlank(body: readonly Statement[]): boolean {
  return body.every((statement) => statement.type === "text" && statement.text.trim() === "");
}
