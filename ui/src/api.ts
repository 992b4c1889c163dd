// The answers of package workbench, whose Go types say what each field means.

export interface Amount {
  value: number;
  before?: number;
  /** It is negative if the two parts say nothing of a change. */
  noise?: number;
  /** In a report, a search's total may lack the frames that were left out. */
  atLeast?: boolean;
}

export type Mode = "single" | "difference" | "comparison";
export type Scale = "none" | "operation" | "request" | "second" | "total" | "share";

export interface Measure {
  mode: Mode;
  type: string;
  isWall?: boolean;
  unit: { name: string; kind: "time" | "memory" | "share" | "other"; size: number; scaled?: boolean };
  scale: Scale;
  total: Amount;
  whole: Amount;
  kept: Amount;
  change?: { growth: number; shrinkage: number };
  warnings?: string[];
}

export interface Name {
  id: string;
  short: string;
  key: string;
  package?: string;
  file?: string;
  line?: number;
  own?: boolean;
  match?: boolean;
  by?: string;
  function?: string;
  bundled?: number;
}

export interface RowFilter {
  verb: "focus" | "ignore" | "hide";
  by: string;
  id: string;
  line?: number;
  key?: string;
  label: string;
}

export interface About {
  name: string;
  facts?: [string, string][];
  range?: Range;
}

export interface Range {
  from: number;
  to: number;
}

export interface Lane {
  name: string;
  unit: "bytes" | "bytes/s" | "cores" | "count";
  values: (number | null)[];
}

export interface Timeline extends Range {
  step: number;
  lanes: Lane[];
}

export interface SampleType {
  name: string;
  index: string;
  scales: Scale[];
  isWall?: boolean;
}

export interface Profile {
  kind: string;
  types: SampleType[];
  default: string;
  seconds: Amount;
  hasLabels: boolean;
  isGoroutines: boolean;
  warnings?: string[];
}

export interface Session {
  after: About;
  before?: About;
  isRecording: boolean;
  hasTrace: boolean;
  profiles: Profile[];
  warnings?: string[];
  start: string;
}

export interface FlameColumns {
  all: number[];
  self: number[];
}

export interface Flame {
  measure: Measure;
  names: Name[];
  zoomed: number;
  matched?: Amount;
  cut?: boolean;
  name: number[];
  parent: number[];
  inlined: number[];
  size: FlameColumns;
  value?: FlameColumns;
  before?: FlameColumns;
  noise?: FlameColumns;
  found?: number[];
}

export interface Row {
  name: Name;
  flat: Amount;
  cum: Amount;
  inlining?: "inline" | "partial-inline";
}

export interface Top {
  measure: Measure;
  rows: Row[];
  complete: number;
  count: number;
  /** In a report that left rows out, how many a search could look at. */
  among?: number;
  matched?: Amount;
}

export type Point = [x: number, y: number];

export interface Box extends Row {
  lead?: string;
  title: string[];
  fontSize: number;
  rect: [left: number, top: number, width: number, height: number];
}

export interface Arrow {
  from: number;
  to: number;
  cost: Amount;
  inlined?: boolean;
  indirect?: boolean;
  curve: Point[];
  tip: Point;
  label: Point;
}

export interface Graph {
  measure: Measure;
  width: number;
  height: number;
  boxes: Box[];
  arrows: Arrow[];
  count: number;
  matched?: Amount;
}

export interface Line {
  number: number;
  tokens?: [kind: string, text: string][];
  flat?: Amount;
  cum?: Amount;
}

export interface Listing extends Row {
  measure: Measure;
  path?: string;
  missing?: string;
  lines: Line[];
  unaligned?: boolean;
  warnings?: string[];
}

export interface LineDetail {
  measure: Measure;
  callees: { name: Name; cost: Amount }[];
  instructions: {
    address: string;
    text: string;
    inlined?: string;
    copy?: string;
    apart?: boolean;
    flat?: Amount;
    cum?: Amount;
  }[];
  warnings?: string[];
}

export interface Note {
  line: number;
  kind: "escapes" | "inlined" | "notInlined";
  text: string;
  detail?: string[];
}

export interface Notes {
  notes: Note[];
  elsewhere?: boolean;
  problem?: string;
}

export interface Benchmark {
  package: string;
  name: string;
  ns_per_op: number;
  bytes_per_op: number;
  allocs_per_op: number;
}

export interface Share {
  of: string;
  share: number;
  profile: string;
  type: string;
}

export interface Finding {
  file: string;
  line: number;
  marked: number[];
  goroutines?: number;
  function: string;
  cause: string;
  rule: string;
  why: string;
  advice: string;
  short: string;
  share: { latency?: number };
  shares: Share[];
  code?: Line[];
  outcome?: "new" | "resolved" | "unlisted";
  cost?: Amount;
  measure?: Measure;
}

export interface Explanation {
  own?: string[];
  benchmarks?: Benchmark[];
  summary: {
    of: string;
    causes: { cause: string; share: number }[] | null;
    in_tests: number;
    outside_own_code: number;
    idle?: number;
  };
  remarks?: { rule: string; why: string; advice: string }[];
  findings: Finding[];
  count: number;
  warnings?: string[];
}

export interface Findings {
  after: Explanation;
  before?: Explanation;
  measure?: Measure;
}

export interface Labels {
  measure: Measure;
  keys: { key: string; count: number; values: { text: string; cost: Amount; filter: string }[] }[];
  count: number;
}

export interface Bin {
  name: string;
  count: Amount;
}

export interface Group {
  count: Amount;
  state: string;
  waits?: (Bin & Pick<Group, "minutes">)[];
  minutes: [least: number, most: number];
  createdBy?: string;
  stack: number[];
}

export interface Goroutines {
  mode: Mode;
  total: Amount;
  names: Name[];
  states: Bin[];
  waits: Bin[];
  inferred: boolean;
  groups: Group[];
  count: number;
  /** In a report, how many groups a search could look at. */
  among?: number;
  warnings?: string[];
}

export interface Doing {
  key: string;
  file: string;
  line: number;
  function: string;
  cause: string;
  what: string;
  code?: Line[];
}

export interface Part {
  doing: number;
  behind: number;
  seconds: number;
}

export interface Waterfall {
  seconds: number;
  steps: (Part & { start: number; goroutine?: number })[];
}

export interface Handler {
  name: string;
  short: string;
  count: number;
  atLeast?: boolean;
  overdue?: number;
  p50: number;
  p99: number;
  typical: Part[];
  slow: Part[];
  bins: { index: number; count: number; parts: Part[] }[];
  examples: Waterfall[];
}

export interface Traced {
  seconds: number;
  unfinished: number;
  handlers: Handler[];
  count: number;
  doings: Doing[];
}

export interface Requests {
  after: Traced;
  before?: Traced;
}

export interface Answers {
  overview: Session;
  findings: Findings;
  flame: Flame;
  top: Top;
  graph: Graph;
  source: Listing;
  line: LineDetail;
  notes: Notes;
  labels: Labels;
  goroutines: Goroutines;
  timeline: Timeline;
  requests: Requests;
}

export type Topic = keyof Answers;
export type Params = Readonly<Record<string, string>>;

/** A Backend answers the views' questions: a server, or the data in an exported file. */
export interface Backend {
  ask<T extends Topic>(topic: T, params: Params): Promise<Answers[T]>;
}

/** A Refusal is an answer that says why there is none. Its message is for the user. */
export class Refusal extends Error {}

/** unwrap trusts that the data has the type of its topic, as the page and the server are one program. */
export function unwrap<T>(data: unknown): T {
  if (typeof data === "object" && data !== null && "error" in data) throw new Refusal(String(data.error));
  return data as T;
}

export function encode(params: Params): string {
  return new URLSearchParams(Object.entries(params).filter(([, value]) => value !== "")).toString();
}
