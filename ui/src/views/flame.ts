import type { Flame } from "../api";
import type { Context, Shown, View } from "../context";
import { button, h, onKeys, rebuild, replace, select } from "../dom";
import { Chart } from "../flame/chart";
import { type Frame, matchedIn, pathOf } from "../flame/tree";
import { pick } from "../state";
import { changeKey, granularitySelect, notice, swatch, toggle } from "../widgets";

export class FlameView implements View {
  readonly element: HTMLElement;
  private readonly toolbar = h("div", { class: "toolbar" });
  private readonly empty = h("div");
  private readonly chart: Chart;
  private held: { flame: Flame; question: string; zoom: string } | undefined;

  constructor(private readonly context: Context) {
    const { store } = context;
    const selecting = ({ name }: Frame) => (name ? context.selecting(name) : { sel: "", line: "" });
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
    const { z: zoom, inv, rec, q } = context.state;
    const params = pick(context.state, ["g", "inv", "rec", "w", "q"]);
    const question = JSON.stringify(context.params(params));
    const show = (flame: Flame): void => chart.show({ flame, zoom, rootLabel: "all", hasFlat: !inv && !rec });
    const px = String(Math.ceil(innerWidth / 256) * 256);
    const answer = context.ask("flame", { ...params, z: zoom, px }, signal);
    // A zoom shows at once what is here, and then the frames that were too narrow.
    if (held?.question === question && (held.zoom === "" || `${zoom}.`.startsWith(`${held.zoom}.`))) show(held.flame);
    const flame = await answer;
    this.held = { flame, question, zoom };
    this.showToolbar(flame);
    replace(this.empty, !flame.size.all[0] && notice("nothing has a cost here"));
    show(flame);
    if (context.server || q === "" || !chart.root) return { measure: flame.measure, matched: flame.matched };
    return { measure: flame.measure, matched: matchedIn(chart.root), matchedAtLeast: flame.cut };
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
