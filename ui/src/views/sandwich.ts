import { type Name, Refusal } from "../api";
import type { Context } from "../context";
import { h, replace } from "../dom";
import { Chart } from "../flame/chart";
import type { Frame } from "../flame/tree";
import { describe, notice } from "../widgets";

/** Sandwich has a function in the middle, with its callers above and its callees below. */
export class Sandwich {
  readonly element = h("aside", { class: "sandwich", "aria-label": "Callers and callees" });
  private readonly callers: Chart;
  private readonly callees: Chart;
  private readonly middle = h("div", { class: "middle" });
  private readonly layers: HTMLElement[];

  constructor(private readonly context: Context) {
    const activate = ({ name }: Frame): void => name && context.store.go(context.selecting(name));
    this.callers = new Chart(context, { label: "Callers", upward: true, activate });
    this.callees = new Chart(context, { label: "Callees", activate });
    this.layers = [h("h3", {}, "Callers"), this.callers.element, this.middle, h("h3", {}, "Callees"), this.callees.element];
  }

  /** update shows the selection or, without one, the first row. */
  async update(first: Name | undefined, signal: AbortSignal): Promise<void> {
    const { context } = this;
    const { g, rec } = context.state;
    const { sel = "", line = "" } = context.state.sel || !first ? context.state : context.selecting(first);
    const label = context.state.sel ? context.selectionLabel : (first?.short ?? "");
    const params = { g, sel, line, rec, px: "1024" };
    try {
      const ask = (side: string) => context.ask("flame", { ...params, side }, signal);
      const [callers, callees] = await Promise.all([ask("callers"), ask("callees")]);
      if (!this.middle.isConnected) replace(this.element, ...this.layers);
      this.callers.show({ flame: callers, zoom: "", rootLabel: label, hasFlat: false });
      this.callees.show({ flame: callees, zoom: "", rootLabel: label, hasFlat: !rec });
      const cum = this.callees.root?.cost ?? { value: 0 };
      replace(
        this.middle,
        h("b", { class: "name", title: sel }, label),
        h("span", {}, "cum ", ...describe(cum, callees.measure)),
      );
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      replace(this.element, notice(error.message));
    }
  }
}
