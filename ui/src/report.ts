import {
  type Amount,
  type Answers,
  type Backend,
  type Name,
  type Params,
  Refusal,
  type Session,
  type Topic,
  unwrap,
} from "./api";
import { buildTree, type Frame, outermost } from "./flame/tree";
import { isIncomparable, weight } from "./format";
import { matcher } from "./search";

interface Exported {
  session: Session;
  answers: { topic: Topic; params: string; answer: unknown }[];
  leftOut: string[];
  files: string[];
}

/** Report answers from an exported file. Its filters are fixed, and it searches by itself. */
export class Report implements Backend {
  readonly leftOut: string[];
  readonly files: string[];
  private readonly answers = new Map<string, unknown>();
  private readonly searched = new Map<unknown, { search: string; answer: unknown }>();

  constructor(text: string) {
    const exported = unwrap<Exported>(JSON.parse(text));
    this.leftOut = exported.leftOut;
    this.files = exported.files;
    this.answers.set(identity("overview", {}), exported.session);
    for (const { topic, params, answer } of exported.answers) {
      this.answers.set(identity(topic, Object.fromEntries(new URLSearchParams(params))), answer);
    }
  }

  has(topic: Topic, params: Params): boolean {
    return this.answers.has(identity(topic, params));
  }

  async ask<T extends Topic>(topic: T, params: Params): Promise<Answers[T]> {
    const answer = this.answers.get(identity(topic, params));
    if (answer === undefined) throw new Refusal("this file leaves that out; hotpath view on the profile itself shows it");
    const search = params.q?.trim() ?? "";
    if (search === "") return unwrap(answer);
    if (this.searched.get(answer)?.search !== search) {
      this.searched.set(answer, { search, answer: this.search(topic, unwrap(answer), params, search) });
    }
    return unwrap(this.searched.get(answer)?.answer);
  }

  /** search goes by all that the file has of a page and a grouping, so that its views agree. */
  private search(topic: Topic, answer: unknown, { p = "", si = "", g = "" }: Params, search: string): unknown {
    if (topic === "goroutines") return applySearch(topic, answer, matcher(search, unwrap<Answers["goroutines"]>(answer).names));
    const held = <T extends Topic>(topic: T, more: Params): Answers[T][] => {
      const other = this.answers.get(identity(topic, { p, si, g, ...more }));
      return other && !Object.hasOwn(other, "error") ? [unwrap(other)] : [];
    };
    const flames = [...held("flame", {}), ...held("flame", { inv: "1" })];
    const rows = held("top", {}).flatMap((top) => top.rows);
    const matches = matcher(search, [...flames.flatMap(({ names }) => names), ...rows.map(({ name }) => name)]);
    const totals = flames.map((flame) => ({ ...matchedIn(buildTree(flame), matches), atLeast: flame.cut }));
    // Where both flame graphs have lost frames, each of them and each row is a lower bound.
    const bounds = [...totals, ...rows.filter(({ name }) => matches(name)).map(({ cum }) => ({ ...cum, atLeast: true }))];
    const matched = totals.find(({ atLeast }) => !atLeast) ?? bounds.toSorted((a, b) => weight(b) - weight(a))[0];
    return { ...unwrap<object>(applySearch(topic, answer, matches)), matched };
  }
}

/** matchedIn adds up the outermost frames that match. Their samples are apart, so their variances add up too. */
function matchedIn(root: Frame, matches: (name: Name) => boolean): Amount {
  const costs = outermost(root, matches).map(({ cost }) => cost);
  const sum = (part: (cost: Amount) => number): number => costs.reduce((sum, cost) => sum + part(cost), 0);
  return {
    value: sum(({ value }) => value),
    before: sum(({ before = 0 }) => before),
    noise: isIncomparable(root.cost) ? root.cost.noise : Math.sqrt(sum(({ noise = 0 }) => noise ** 2)),
  };
}

/** identity keeps the parameters that tell the exported answers of a topic apart. */
function identity(topic: Topic, params: Params): string {
  const keys: Partial<Record<Topic, string[]>> = {
    flame: ["p", "si", "g", "inv", "rec", "w", "side", "sel"],
    top: ["p", "si", "g"],
    graph: ["p", "si", "g"],
    source: ["p", "si", "sel"],
    notes: ["p", "si", "sel"],
  };
  const value = (key: string): string => (key === "g" ? params.g || "functions" : (params[key] ?? ""));
  return JSON.stringify([topic, ...(keys[topic] ?? []).map(value)]);
}

function applySearch(topic: Topic, answer: unknown, matches: (name: Name) => boolean): unknown {
  const mark = (name: Name): Name => ({ ...name, match: matches(name) });
  switch (topic) {
    case "flame": {
      const flame = unwrap<Answers["flame"]>(answer);
      return { ...flame, names: flame.names.map(mark) };
    }
    case "top": {
      const top = unwrap<Answers["top"]>(answer);
      const rows = top.rows.filter((row) => matches(row.name));
      return {
        ...top,
        rows,
        complete: rows.length,
        count: rows.length,
        among: top.rows.length < top.count ? top.rows.length : 0,
      };
    }
    case "graph": {
      const graph = unwrap<Answers["graph"]>(answer);
      return { ...graph, boxes: graph.boxes.map((box) => ({ ...box, name: mark(box.name) })) };
    }
    case "goroutines": {
      const all = unwrap<Answers["goroutines"]>(answer);
      const names = all.names.map(mark);
      const groups = all.groups.filter((group) => group.stack.some((name) => names[name]?.match));
      return { ...all, names, groups, count: groups.length + all.count - all.groups.length, among: all.groups.length };
    }
    default:
      return answer;
  }
}
