import { actionsFor, withMenu } from "../actions";
import type { Amount, Arrow, Box, Graph, Measure } from "../api";
import { changeRatio } from "../colour";
import type { Context, Shown, View } from "../context";
import { button, type Choice, h, onKeys, rebuild, replace, select, styled, svg } from "../dom";
import { count, delta, percent, quantity, relativeChange, signed, trend, weight } from "../format";
import { nextIndex } from "../page/search";
import { pick } from "../state";
import { changeKey, describe, granularitySelect, notice, placeOf, rowNoun, swatch, titleOf } from "../widgets";
import { Viewport } from "./viewport";

// The server has laid the graph out for text of these measures.
const [lineHeight, costFontSize, padding] = [1.25, 11, 8];

export class GraphView implements View {
  readonly element: HTMLElement;
  private readonly toolbar = h("div", { class: "toolbar" });
  private readonly legend = h("div", { class: "legend below" });
  private readonly empty = h("div");
  private readonly viewport = new Viewport("Call graph. Arrows pan, plus and minus zoom, Tab moves among the boxes.");
  private drawn: { graph: Graph; isDark: boolean; layout: string } | undefined;
  private boxes: SVGElement[] = [];
  private arrows: SVGElement[] = [];
  private revealed = ""; // the search that the graph was last panned for

  constructor(private readonly context: Context) {
    this.element = h("div", { class: "view graph" }, this.toolbar, this.empty, this.viewport.element, this.legend);
  }

  focus(): void {
    this.viewport.element.focus();
  }

  async update(signal: AbortSignal): Promise<Shown> {
    const { context, drawn } = this;
    const graph = await context.ask("graph", pick(context.state, ["g", "q", "n", "nf", "ef", "trim"]), signal);
    this.showBars(graph);
    if (drawn?.graph !== graph || drawn.isDark !== context.isDark) {
      const layout = JSON.stringify(graph.boxes.map((box) => box.rect));
      context.tooltip.hide();
      this.arrows = graph.arrows.map((arrow) => this.arrow(arrow, graph));
      this.boxes = graph.boxes.map((box, i) => this.box(box, i, graph));
      replace(this.viewport.content, ...this.arrows, ...this.boxes);
      this.drawn = { graph, isDark: context.isDark, layout };
      const anchor =
        graph.boxes.find((box) => context.isSelected(box.name)) ??
        graph.boxes.toSorted((a, b) => weight(b.cum) - weight(a.cum) || a.rect[1] - b.rect[1])[0];
      if (layout !== drawn?.layout) this.viewport.open(graph.width, graph.height, anchor?.rect);
    }
    graph.boxes.forEach((box, i) => {
      this.boxes[i]?.classList.toggle("selected", context.isSelected(box.name));
    });
    return { measure: graph.measure, matched: graph.matched };
  }

  reveal(isNew: boolean): void {
    const { context, viewport } = this;
    const { q } = context.state;
    const boxes = isNew ? (this.drawn?.graph.boxes ?? []).filter(({ name }) => context.isSelected(name)) : [];
    const wanted = boxes.length === 0 && q !== this.revealed ? this.matches() : boxes;
    if (wanted[0] && !wanted.some(({ rect }) => viewport.shows(rect))) viewport.centre(wanted[0].rect);
    this.revealed = q;
  }

  async step(by: number): Promise<string> {
    const { context } = this;
    const matches = this.matches();
    const index = nextIndex(
      matches.findIndex(({ name }) => context.isSelected(name)),
      by,
      matches.length,
    );
    const box = matches[index];
    if (!box) return "No box matches";
    await context.store.amend(context.selecting(box.name));
    this.viewport.centre(box.rect);
    return `${index + 1} of ${matches.length}`;
  }

  remember(): () => void {
    return this.viewport.remember();
  }

  private matches(): Box[] {
    return (this.drawn?.graph.boxes ?? []).filter(({ name }) => name.match).sort((a, b) => weight(b.cum) - weight(a.cum));
  }

  private showBars({ measure, boxes, count: all }: Graph): void {
    const { context, viewport } = this;
    const { state, palette } = context;
    const sizes = [...new Set(["20", "40", "80", "160", state.n || "40"])].map((n): Choice => [n, n]);
    rebuild(
      this.toolbar,
      granularitySelect(context, "graph"),
      context.server && select("boxes", "Boxes", sizes, state.n || "40", (n) => context.store.go({ n })),
      h(
        "span",
        { class: "faint" },
        `${boxes.length} of ${count(all, rowNoun(context))}.`,
        context.server && " Click one to focus on it.",
      ),
      h(
        "div",
        { class: "segments aside" },
        button({ id: "zoom-out", "aria-label": "Zoom out" }, () => viewport.zoom(1 / 1.3), "−"),
        button({ id: "zoom-in", "aria-label": "Zoom in" }, () => viewport.zoom(1.3), "+"),
        button({ id: "fit" }, () => viewport.fit(), "Fit"),
      ),
    );
    const stroke = (kind: string, width: number, label: string): HTMLElement =>
      h(
        "span",
        { class: "key" },
        svg("svg", { width: 26, height: 10, class: `arrow ${kind}` }, svg("path", { d: "M0 5H26", "stroke-width": width })),
        label,
      );
    replace(
      this.legend,
      h("span", { class: "key" }, h("span", { class: "type" }, "a", h("b", {}, "A")), "larger name: more flat cost"),
      ...(measure.mode === "single" ? [swatch(palette.ofHeat(0.7), "deeper colour: more cum")] : changeKey(context)),
      h("span", { class: "key" }, h("i", { class: "swatch outlined" }), "your code"),
      stroke("", 4, "thicker: costlier calls"),
      stroke("indirect", 2, "through functions not shown"),
      stroke("inlined", 2, "inlined"),
    );
    replace(this.empty, boxes.length === 0 && notice("nothing has a cost here"));
  }

  private box(box: Box, index: number, { measure, arrows }: Graph): SVGElement {
    const { context } = this;
    const { palette, store } = context;
    const { name, flat, cum, lead, title, fontSize } = box;
    const [x, y, width, height] = box.rect;
    const fill =
      measure.mode === "single"
        ? palette.ofHeat(cum.value / measure.total.value)
        : palette.ofChange(changeRatio(cum, measure, measure.total.value));
    const line = (text: string, top: number, fontSize: number, kind: string): SVGElement =>
      svg("text", { x: x + width / 2, y: y + padding + top + fontSize * 0.95, "font-size": fontSize, class: kind }, text);
    const above = lead ? costFontSize * lineHeight : 0;
    const below = above + title.length * fontSize * lineHeight;
    const element = svg(
      "g",
      { class: `box${name.own ? " own" : ""}`, tabindex: 0, role: "button", "aria-label": name.short },
      svg("rect", { x, y, width, height, rx: 6, fill: name.match ? palette.match : fill }),
      lead && line(lead, 0, costFontSize, "lead"),
      ...title.map((text, i) => line(text, above + i * fontSize * lineHeight, fontSize, "title")),
      line(`flat ${brief(flat, measure)}`, below, costFontSize, "cost"),
      line(`cum ${brief(cum, measure)}`, below + costFontSize * lineHeight, costFontSize, "cost"),
    );

    const trace = (isOn: boolean): void => {
      arrows.forEach(({ from, to }, i) => {
        this.arrows[i]?.classList.toggle("traced", isOn && (from === index || to === index));
      });
    };
    const activate = (): void => {
      const selection = context.selecting(name);
      const focus = actionsFor(context, selection).find(({ key }) => key === "f");
      if (focus) focus.run();
      else store.go(selection);
    };
    element.addEventListener("click", activate);
    onKeys(element, { Enter: activate });
    element.addEventListener("focus", () => {
      if (!element.matches(":focus-visible")) return;
      this.viewport.reveal(box.rect);
      store.amend(context.selecting(name));
    });
    element.addEventListener("mousemove", ({ clientX, clientY }) => {
      trace(true);
      context.tooltip.show(clientX, clientY, titleOf(name), placeOf(name), [
        ["flat", ...describe(flat, measure)],
        ["cum", ...describe(cum, measure)],
      ]);
    });
    element.addEventListener("mouseleave", () => {
      trace(false);
      context.tooltip.hide();
    });
    return withMenu(context, name, element);
  }

  private arrow({ cost, curve, tip, label, inlined, indirect, from, to }: Arrow, { measure, boxes }: Graph): SVGElement {
    const width = 1 + 6 * Math.min(1, weight(cost) / weight(measure.total));
    const [x, y] = curve.at(-1) ?? tip;
    const flare = (3 + 0.7 * width) / (Math.hypot(tip[0] - x, tip[1] - y) || 1);
    const [dx, dy] = [(tip[0] - x) * flare, (tip[1] - y) * flare];
    const isChange = measure.mode !== "single";
    const amount = isChange ? delta(cost) : cost.value;
    const text = quantity(amount, measure.unit);
    const element = svg(
      "g",
      { class: `arrow ${indirect ? "indirect" : inlined ? "inlined" : ""} ${isChange ? trend(cost) : ""}` },
      svg("title", {}, `${boxes[from]?.name.short} → ${boxes[to]?.name.short}`),
      svg("path", { d: `M${curve[0]}C${curve.slice(1).join(" ")}`, "stroke-width": width.toFixed(1) }),
      svg("polygon", { points: `${tip} ${x - dy},${y + dx} ${x + dy},${y - dx}` }),
      svg("text", { x: label[0], y: label[1] + 4, "font-size": costFontSize }, isChange ? signed(text, amount) : text),
    );
    return styled(element, { "--width": width.toFixed(1) });
  }
}

function brief(amount: Amount, measure: Measure): string {
  const value = quantity(amount.value, measure.unit);
  if (weight(amount) === 0) return value;
  return `${value} ${measure.mode === "comparison" ? relativeChange(amount) : percent(amount.value, measure.total.value, 1)}`;
}
