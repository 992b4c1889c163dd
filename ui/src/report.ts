import { type Answers, type Backend, type Name, type Params, Refusal, type Session, type Topic, unwrap } from "./api";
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
      this.searched.set(answer, { search, answer: applySearch(topic, unwrap(answer), search) });
    }
    return unwrap(this.searched.get(answer)?.answer);
  }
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

function applySearch(topic: Topic, answer: unknown, search: string): unknown {
  const { names, rows, boxes } = unwrap<Partial<Answers["flame"] & Answers["top"] & Answers["graph"]>>(answer);
  const matches = matcher(search, names ?? (rows ?? boxes ?? []).map((row) => row.name));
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
      return { ...all, names, groups, count: groups.length };
    }
    default:
      return answer;
  }
}
