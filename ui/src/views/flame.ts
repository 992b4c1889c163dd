import type { Flame, Params } from "../api";
import type { Context, Shown, View } from "../context";
import { button, h, onKeys, rebuild, replace, select } from "../dom";
import { Chart } from "../flame/chart";
import { buildTree, type Frame, outermost, pathOf } from "../flame/tree";
import { nextIndex } from "../page/search";
import { pick, unselected } from "../state";
import { changeKey, granularitySelect, notice, swatch, toggle } from "../widgets";

export class FlameView implements View {
  readonly element: HTMLElement;
  private readonly toolbar = h("div", { class: "toolbar" });
  private readonly empty = h("div");
  private readonly chart: Chart;
  private held: { flame: Flame; question: string; zoom: string } | undefined;
  private revealed = ""; // the search that the graph was last scrolled for
  private match: { question: string; path: string } | undefined; // the one that was last stepped to

  constructor(private readonly context: Context) {
    const { store } = context;
    const selecting = ({ name }: Frame) => (name?.id ? context.selecting(name) : name ? {} : unselected);
    this.chart = new Chart(context, {
      label: "Flame graph. Arrows move, Enter zooms.",
      activate: (frame) => store.go({ z: pathOf(frame), ...selecting(frame) }),
      visit: (frame) => store.amend(selecting(frame)),
    });
    this.element = h("div", { class: "view flame" }, this.toolbar, this.empty, this.chart.element);
    const press = (id: string) => (): void => document.getElementById(id)?.click();
    onKeys(this.chart.element, {
      Backspace: () => this.chart.zoomed?.parent && store.go({ z: pathOf(this.chart.zoomed.parent) }),
      0: press("unzoom"),
      v: press("inv"),
      r: press("rec"),
    });
  }

  focus(): void {
    this.chart.element.focus();
  }

  async update(signal: AbortSignal): Promise<Shown> {
    const { context, chart, held } = this;
    const { z: zoom, inv, rec, sel, line, q } = context.state;
    const params = this.params();
    const question = JSON.stringify(context.params(params));
    const show = (flame: Flame): void => chart.show({ flame, zoom, rootLabel: "all", hasFlat: !inv && !rec });
    const answer = context.ask("flame", { ...params, z: zoom }, signal);
    // A zoom shows at once what is here, and then the frames that were too narrow.
    if (held?.question === question && (held.zoom === "" || `${zoom}.`.startsWith(`${held.zoom}.`))) show(held.flame);
    let flame = await answer;
    // Only a selection that is too narrow for the answer is worth another question.
    if (context.server && sel !== "" && q === "" && flame.cut && !flame.names.some((name) => context.isSelected(name))) {
      flame = await context.ask("flame", { ...params, z: zoom, sel, line }, signal);
    }
    this.held = { flame, question, zoom };
    this.showToolbar(flame);
    replace(this.empty, !flame.size.all[0] && notice("nothing has a cost here"));
    show(flame);
    return { measure: flame.measure, matched: flame.matched };
  }

  reveal(isNew: boolean): void {
    const { context, chart } = this;
    const { q, sel } = context.state;
    if (isNew && sel !== "")
      chart.bring(({ frame, holdsSelection }) => holdsSelection || (frame.name && context.isSelected(frame.name)));
    else if (q !== this.revealed) chart.bring(({ frame, isStub }) => (isStub ? frame.found > 0 : frame.name?.match));
    this.revealed = q;
  }

  /** step goes through the matches of the whole graph, the widest first. It zooms into one that is too narrow to read. */
  async step(by: number): Promise<string> {
    const { context, chart } = this;
    const [params, signal] = [this.params(), new AbortController().signal];
    const question = JSON.stringify(context.params(params));
    const root = buildTree(await context.ask("flame", params, signal));
    const matches = outermost(root, (name) => name.match);
    const last = this.match?.question === question ? this.match.path : undefined;
    const index = nextIndex(matches.map(pathOf).indexOf(last ?? ""), by, matches.length);
    const frame = matches[index];
    if (!frame?.name) return context.server ? "No frame matches" : "No frame in this report matches";
    const path = pathOf(frame);
    this.match = { question, path };

    const readable = 60 / chart.element.clientWidth;
    let zoom = frame;
    while (zoom.parent && frame.size >= zoom.parent.size * readable) zoom = zoom.parent;
    await context.store.amend({ z: pathOf(zoom), ...context.selecting(frame.name) });
    chart.point(path);
    const isAll = matches.reduce((sum, { size }) => sum + size, 0) >= root.found * (1 - 1e-9);
    return `${index + 1} of ${matches.length}${isAll ? "" : "+"}`;
  }

  private params(): Params {
    return { ...pick(this.context.state, ["g", "inv", "rec", "w", "q"]), px: String(Math.ceil(innerWidth / 256) * 256) };
  }

  private showToolbar({ measure }: Flame): void {
    const { context } = this;
    const { state, store, palette, server } = context;
    const packageKey = [
      swatch(palette.ofPackage({ package: "main", own: true }), "your code"),
      swatch(palette.ofPackage({ package: "net/http" }), "libraries"),
      swatch(palette.neutral, "runtime"),
    ];
    rebuild(
      this.toolbar,
      context.offers("flame", { g: state.g, inv: "1" }) &&
        toggle(context, "inv", "Inverted", "Start from where the cost is spent, and show its callers (v)", { z: "" }),
      server && toggle(context, "rec", "Collapse recursion", "Show a function once on each path (r)", { z: "" }),
      granularitySelect(context, "flame"),
      server &&
        measure.mode === "comparison" &&
        select(
          "width",
          "Width",
          [
            ["", "before + after"],
            ["before", "before"],
            ["after", "after"],
          ],
          state.w,
          (w) => store.go({ w }),
        ),
      state.z !== "" && button({ id: "unzoom", title: "Show the whole graph (0)" }, () => store.go({ z: "" }), "Reset zoom"),
      h(
        "span",
        { class: "legend" },
        ...(measure.mode === "single" ? packageKey : changeKey(context)),
        state.q !== "" && swatch(palette.match, "matches"),
      ),
    );
  }
}
