import {
  type AliasEvent,
  COLLECTION_STYLE_FLOW,
  type Event,
  EVENT_ALIAS,
  EVENT_MAPPING,
  EVENT_POP,
  EVENT_SCALAR,
  getScalarValue,
  type MappingEvent,
  SCALAR_STYLE_DOUBLE_QUOTED,
  SCALAR_STYLE_PLAIN,
  type ScalarEvent,
  type SequenceEvent,
} from "js-yaml";
import { isObject, type Json, type JsonObject, setEntry } from "../../support/json.ts";
import { MAX_DOCUMENT_DEPTH, MAX_DOCUMENT_SIZE } from "../../support/limits.ts";
import { errorAt, TOO_DEEP, TOO_LARGE } from "./errors.ts";
import { resolveKey, resolvePlain, resolveTagged } from "./scalars.ts";
import { assertPlainTag } from "./unsupported.ts";

// Mirrors go-yaml v2.4.3: decode.go.
// Mirrors sigs.k8s.io/yaml v1.6.0: yaml.go.

type NodeEvent = ScalarEvent | SequenceEvent | MappingEvent;

/** An anchored value, with what it adds to the document each time an alias repeats it. */
interface Anchor {
  readonly value: Json;
  readonly nodes: number;
  readonly size: number;
  readonly height: number;
}

const ABSENT = -1;
const BAD_KEY = "a key must be a string, a number or a boolean";
const YAML_TAG = /^(?:!!(\w+)|!<tag:yaml\.org,2002:(\w+)>)$/;
const REFUSED_ESCAPE = /(?<!\\)(?:\\\\)*\\(?:\/|(?:u|U0000)[dD][89a-fA-F])/;

/** Builds the first document's value. js-yaml's own constructor cannot merge `<<` in place or tell `1.0:` from `1:`. */
export function construct(text: string, events: readonly Event[]): Json {
  return events.length === 0 ? null : new Builder(text, events).value();
}

class Builder {
  private readonly text: string;
  private readonly events: readonly Event[];
  /** Undefined while the anchored node is still open. */
  private readonly anchors = new Map<string, Anchor | undefined>();
  private next = 1;
  private position = 0;
  private depth = 0;
  private deepest = 0;
  private inFlow = false;
  private nodes = 0;
  private aliasedNodes = 0;
  private size = 0;

  constructor(text: string, events: readonly Event[]) {
    this.text = text;
    this.events = events;
  }

  value(): Json {
    const event = this.events[this.next++] as NodeEvent | AliasEvent;
    this.nodes++;
    if (event.type === EVENT_ALIAS) return this.alias(event);
    return event.anchorStart === ABSENT ? this.node(event) : this.anchored(event);
  }

  private node(event: NodeEvent): Json {
    if (event.type === EVENT_SCALAR) return this.scalar(event);
    const wasInFlow = this.inFlow;
    this.inFlow = event.style === COLLECTION_STYLE_FLOW;
    this.deepest = Math.max(this.deepest, ++this.depth);
    const value = event.type === EVENT_MAPPING ? this.mapping() : this.sequence();
    this.next++;
    this.depth--;
    this.inFlow = wasInFlow;
    return value;
  }

  private sequence(): Json[] {
    const items: Json[] = [];
    while (this.events[this.next]?.type !== EVENT_POP) items.push(this.value());
    return items;
  }

  private mapping(): JsonObject {
    const map: JsonObject = {};
    while (this.events[this.next]?.type !== EVENT_POP) {
      const event = this.events[this.next] as NodeEvent | AliasEvent;
      const isBare = event.type === EVENT_SCALAR && event.tagStart === ABSENT && event.style === SCALAR_STYLE_PLAIN;
      const key = isBare && event.anchorStart === ABSENT ? this.bareKey(event) : this.otherKey();
      if (key === "<<" && (isBare || this.tagOf(event) === "merge")) this.merge(map, this.value());
      else setEntry(map, key, this.value());
    }
    return map;
  }

  private bareKey(event: ScalarEvent): string {
    this.next++;
    this.nodes++;
    return resolveKey(this.textOf(event)) ?? this.refuse(BAD_KEY);
  }

  private otherKey(): string {
    const key = this.value();
    return typeof key === "object" ? this.refuse(BAD_KEY) : String(key);
  }

  /** go-yaml merges where the key stands, over the keys above it. Of several maps the first wins. */
  private merge(map: JsonObject, merged: Json): void {
    for (const source of Array.isArray(merged) ? merged.toReversed() : [merged]) {
      if (!isObject(source)) this.refuse("a merge key needs a map, or a list of maps");
      for (const key in source) setEntry(map, key, source[key]);
    }
  }

  private scalar(event: ScalarEvent): Json {
    const text = this.textOf(event);
    let value: Json | undefined = text;
    if (event.tagStart !== ABSENT) {
      assertPlainTag(this.text, event.tagStart);
      if (/^!(?:!|<>)$/.test(this.text.slice(event.tagStart, event.tagEnd))) this.refuse("a tag has no name");
      value = resolveTagged(text, this.tagOf(event) ?? "str");
      if (value === undefined) this.refuse("a value does not fit its tag");
    } else if (event.style === SCALAR_STYLE_PLAIN) value = resolvePlain(text);
    if (typeof value === "number" && !Number.isFinite(value)) this.refuse("JSON has no infinity and no NaN");
    return value;
  }

  /** The name of one of YAML's own tags. Any other is dropped. */
  private tagOf(event: Event): string | undefined {
    const [, short, long] = ("tagStart" in event && YAML_TAG.exec(this.text.slice(event.tagStart, event.tagEnd))) || [];
    return short ?? long;
  }

  private textOf(event: ScalarEvent): string {
    if (event.valueStart === ABSENT) return "";
    this.position = event.valueStart;
    this.size += event.valueEnd - event.valueStart;
    const text = getScalarValue(this.text, event);
    if (event.fast && !this.inFlow) return text;
    // YAML 1.2 imagines a line break at the end of a file that has none.
    const isCutShort = event.indent !== ABSENT && event.valueEnd === this.text.length && !this.text.endsWith("\n");
    if (isCutShort && this.text.slice(this.text.lastIndexOf("\n") + 1).trim() !== "") return text.replace(/\n$/, "");
    if (this.inFlow && event.style === SCALAR_STYLE_PLAIN && /^:|\?/.test(text)) {
      this.refuse("inside {} or [], a value that holds ? or starts with : needs quotes");
    }
    const hasEscapes = event.style === SCALAR_STYLE_DOUBLE_QUOTED && !event.fast;
    if (hasEscapes && REFUSED_ESCAPE.test(this.text.slice(event.valueStart, event.valueEnd))) {
      this.refuse("Kubernetes takes no escaped slash and no escaped surrogate");
    }
    return text;
  }

  private anchored(event: NodeEvent): Json {
    const name = this.text.slice(event.anchorStart, event.anchorEnd);
    this.position = event.anchorStart;
    if (!/^[\w-]+$/.test(name)) this.refuse("an anchor's name may hold only letters, digits, _ and -");
    const { nodes, size, deepest, depth } = this;
    this.deepest = depth;
    this.anchors.set(name, undefined);
    const value = this.node(event);
    const anchor = { value, nodes: this.nodes - nodes + 1, size: this.size - size, height: this.deepest - depth };
    // An anchor of the same name inside this node is the later one, and stays.
    this.anchors.set(name, this.anchors.get(name) ?? anchor);
    this.deepest = Math.max(deepest, this.deepest);
    return value;
  }

  private alias(event: AliasEvent): Json {
    this.position = event.anchorStart;
    const anchor = this.anchors.get(this.text.slice(event.anchorStart, event.anchorEnd));
    if (!anchor) this.refuse("an alias names no anchor that ends above it in this document");
    this.nodes += anchor.nodes;
    this.aliasedNodes += anchor.nodes;
    this.size += anchor.size;
    this.deepest = Math.max(this.deepest, this.depth + anchor.height);
    if (isExcessive(this.aliasedNodes, this.nodes)) this.refuse("the document contains excessive aliasing");
    if (this.size > MAX_DOCUMENT_SIZE) this.refuse(TOO_LARGE);
    if (this.deepest > MAX_DOCUMENT_DEPTH) this.refuse(TOO_DEEP);
    return anchor.value;
  }

  private refuse(reason: string): never {
    throw errorAt(this.text, this.position, reason);
  }
}

/** go-yaml lets aliases make 99% of up to 400,000 nodes, falling evenly to 10% of 4 million. */
function isExcessive(aliased: number, all: number): boolean {
  const progress = Math.min(1, Math.max(0, (all - 400_000) / 3_600_000));
  return all > 1000 && aliased / all > 0.99 - 0.89 * progress;
}
