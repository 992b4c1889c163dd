import { type Lane, type Range, Refusal, type Timeline } from "../api";
import type { Context } from "../context";
import { button, h, onKeys, rebuild, replace, styled, svg } from "../dom";
import { bytes, number, quantity, sentence } from "../format";
import type { Change } from "../state";

/** Steps are two steps of the timeline, in either order, with all between. */
type Steps = [anchor: number, end: number];

/** TimelineBar shows a store over time. A drag chooses the range for all views, or a base to compare it with. */
export class TimelineBar {
  private readonly names = h("div", { class: "names" });
  private readonly lanes = h("div");
  private readonly marks = h("div");
  private readonly draft = h("div", { class: "mark draft", hidden: true });
  private readonly chart = h(
    "div",
    { id: "timeline", class: "lanes", tabindex: 0, role: "application", "aria-label": keysHint },
    ...[this.lanes, this.marks, this.draft],
  );
  private readonly axis = h("div", { class: "axis" });
  private readonly tools = h("div", { class: "tools" });
  readonly element = h("section", { class: "timeline" }, this.names, this.chart, this.axis, this.tools);

  private timeline: Timeline | undefined;
  private zoom: string | undefined; // that of the timeline
  private steps: Steps | undefined;
  private wantsBase = false;
  private asking = new AbortController();

  constructor(private readonly context: Context) {
    this.listenToPointer();
    this.listenToKeys();
  }

  async update(): Promise<void> {
    const { tz } = this.context.state;
    if (tz === this.zoom) return;
    this.zoom = tz;
    this.element.ariaBusy = "true";
    try {
      const timeline = await this.context.backend.ask("timeline", { tz });
      if (tz !== this.zoom) return;
      this.timeline = timeline;
      this.drawLanes(timeline);
      this.say("");
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.say(sentence(error.message));
    }
    this.element.ariaBusy = "false";
  }

  private drawLanes(timeline: Timeline): void {
    const { lanes, from, to, step } = timeline;
    const peakOf = (lane: Lane): number => Math.max(...lane.values.map((value) => value ?? 0));
    const name = (lane: Lane): HTMLElement =>
      h("div", { title: "The top of its lane; the bottom is zero" }, lane.name, h("b", {}, amount(peakOf(lane), lane)));
    const picture = (lane: Lane): SVGElement =>
      svg(
        "svg",
        { viewBox: `0 0 ${lane.values.length} 1`, preserveAspectRatio: "none" },
        svg("path", { d: outline(lane.values, peakOf(lane) || 1) }),
      );
    replace(this.names, ...lanes.map(name));
    replace(this.lanes, ...lanes.map(picture));
    const tick = (share: number): HTMLElement =>
      h("span", {}, clock(from + share * stepCount(timeline) * step, share === 0 || !isOneDay(from, to)));
    replace(this.axis, ...[0, 0.2, 0.4, 0.6, 0.8].map(tick));

    const { after, before } = this.context.session;
    const mark = (range: Range | undefined, kind: string): HTMLElement | undefined => {
      const isAll = range && range.from < from + step && range.to >= to;
      return range && !(isAll && kind === "chosen") ? this.cover(h("div", { class: `mark ${kind}` }), range) : undefined;
    };
    replace(this.marks, mark(before?.range, "base"), mark(after.range, "chosen"));
    this.select(undefined);
  }

  private cover(element: HTMLElement, range: Range): HTMLElement {
    const { timeline } = this;
    if (!timeline) return element;
    const across = (time: number): number =>
      time >= timeline.to ? 100 : Math.max(0, (100 * (time - timeline.from)) / (stepCount(timeline) * timeline.step));
    element.hidden = range.to <= timeline.from || range.from >= timeline.to;
    return styled(element, { left: `${across(range.from)}%`, right: `${100 - across(range.to)}%` });
  }

  private say(status: string): void {
    const { store, state, session, server } = this.context;
    const chip = (key: "range" | "base", label: string, range: Range | undefined): HTMLElement | undefined =>
      range &&
      h(
        "span",
        { id: `shown-${key}`, class: `range ${key}` },
        h("b", {}, label),
        period(range),
        state[key] !== "" &&
          button({ id: `clear-${key}`, class: "quiet", "aria-label": `Clear the ${key}` }, () => this.open({ [key]: "" }), "×"),
      );
    const compare = (): void => {
      this.wantsBase = !this.wantsBase;
      this.say("");
    };
    const hint = this.wantsBase ? "Drag over the time to compare with." : "Drag to choose a range; with Shift, a base.";
    const wider = state.base ? joined(session.after.range, session.before?.range) : state.range;
    rebuild(
      this.tools,
      chip("base", "Base", session.before?.range),
      chip("range", "Shown", session.after.range),
      h("span", { class: status ? "status" : "status faint", role: "status" }, status || (server ? hint : "")),
      server && button({ id: "compare", "aria-pressed": String(this.wantsBase) }, compare, "Compare…"),
      wider !== "" && wider !== state.tz && button({ id: "zoom-in" }, () => store.go({ tz: wider }), "Zoom in"),
      server && state.tz !== "" && button({ id: "zoom-out" }, () => store.go({ tz: "" }), "Zoom out"),
    );
  }

  /** open stays on this page until the ranges have been read, so that an empty one costs nothing. */
  private async open(change: Change): Promise<void> {
    const { store, server } = this.context;
    const { range, base } = { ...store.state, ...change };
    this.asking.abort();
    this.asking = new AbortController();
    const { signal } = this.asking;
    this.wantsBase = false;
    this.say("Reading…");
    let status = "";
    try {
      await server?.ask("overview", { range, base });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      status = sentence(error.message);
    }
    if (signal.aborted || !this.element.isConnected) return;
    this.select(undefined);
    this.say(status);
    if (status === "") store.go({ ...change, z: "" }); // a zoom is a path in the old tree
  }

  private select(steps: Steps | undefined): void {
    this.steps = steps;
    this.draft.hidden = !steps;
    if (steps && this.timeline) this.cover(this.draft, rangeOf(this.timeline, steps));
  }

  private commit(isBase: boolean): void {
    if (!this.steps || !this.timeline || !this.context.server) return;
    const { from, to } = rangeOf(this.timeline, this.steps);
    this.open({ [isBase || this.wantsBase ? "base" : "range"]: `${from}-${to}` });
  }

  private describe(step: number, x: number, y: number): void {
    const { timeline } = this;
    if (!timeline) return;
    const facts = timeline.lanes.map((lane): [string, string] => [lane.name, amount(lane.values[step], lane)]);
    this.context.tooltip.show(x, y, period(rangeOf(timeline, [step, step])), "", facts);
  }

  private clamped(step: number): number {
    return Math.max(0, Math.min(Math.floor(step), this.timeline ? stepCount(this.timeline) - 1 : 0));
  }

  private listenToPointer(): void {
    const { chart, context } = this;
    const stepAt = ({ clientX }: PointerEvent): number => {
      const { left, width } = chart.getBoundingClientRect();
      return this.clamped(((clientX - left) / width) * (this.timeline ? stepCount(this.timeline) : 0));
    };
    chart.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !context.server) return;
      chart.setPointerCapture(event.pointerId);
      this.select([stepAt(event), stepAt(event)]);
    });
    chart.addEventListener("pointermove", (event) => {
      if (this.steps && chart.hasPointerCapture(event.pointerId)) this.select([this.steps[0], stepAt(event)]);
      this.describe(stepAt(event), event.clientX, event.clientY);
    });
    chart.addEventListener("pointerup", (event) => {
      if (!this.steps || !chart.hasPointerCapture(event.pointerId)) return;
      this.select([this.steps[0], stepAt(event)]);
      this.commit(event.shiftKey);
    });
    chart.addEventListener("pointercancel", () => this.select(undefined));
    for (const type of ["pointerleave", "blur"]) chart.addEventListener(type, () => context.tooltip.hide());
  }

  private listenToKeys(): void {
    let isExtending = false;
    const move = (by: number) => (): void => {
      const end = this.clamped(this.steps ? this.steps[1] + by : by < 0 ? Number.MAX_SAFE_INTEGER : 0);
      this.select([isExtending && this.steps ? this.steps[0] : end, end]);
      const { right, bottom } = this.draft.getBoundingClientRect();
      this.describe(end, right, bottom);
    };
    this.chart.addEventListener("keydown", (event) => {
      isExtending = event.shiftKey;
    });
    onKeys(this.chart, {
      ArrowLeft: move(-1),
      ArrowRight: move(1),
      PageUp: move(-20),
      PageDown: move(20),
      Enter: () => this.commit(false),
      b: () => this.commit(true),
      Escape: () => this.select(undefined),
    });
  }
}

const keysHint = "Timeline. Arrows move, with Shift they extend; Enter shows that range, and b makes it the base.";

function stepCount({ from, to, step }: Timeline): number {
  return Math.ceil((to - from) / step);
}

function rangeOf({ from, to, step }: Timeline, steps: Steps): Range {
  return { from: from + Math.min(...steps) * step, to: Math.min(to, from + (Math.max(...steps) + 1) * step) };
}

function joined(a: Range | undefined, b: Range | undefined): string {
  return a && b ? `${Math.min(a.from, b.from)}-${Math.max(a.to, b.to)}` : "";
}

/** outline is the path of a lane's columns. Where nothing was measured there is none, not even the line that a zero has. */
function outline(values: Lane["values"], peak: number): string {
  const floor = 0.05;
  const column = (value: number | null, i: number): string =>
    value === null ? "" : `M${i} 1V${(1 - Math.max(floor, value / peak)).toFixed(3)}h1V1z`;
  return values.map(column).join("");
}

function amount(value: number | null | undefined, { unit }: Lane): string {
  if (value === null || value === undefined) return "not measured";
  if (unit === "count") return number(Math.round(value));
  if (unit === "cores") return `${number(value)} cores`;
  return quantity(value, { ...bytes, scaled: true }) + (unit === "bytes/s" ? "/s" : "");
}

function isOneDay(a: number, b: number): boolean {
  return new Date(a).toDateString() === new Date(b).toDateString();
}

/** clock writes a time in the browser's zone, as -from and -to take it. */
function clock(time: number, withDate: boolean): string {
  const local = new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString();
  return local.slice(withDate ? 0 : 11, 19).replace("T", " ");
}

function period({ from, to }: Range): string {
  return `${clock(from, true)} to ${clock(to, !isOneDay(from, to))}`;
}
