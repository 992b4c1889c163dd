import { type Name, Refusal } from "../api";
import type { Context } from "../context";
import { h, replace } from "../dom";
import { Chart } from "../flame/chart";
import { type Frame, pathOf } from "../flame/tree";
import { selectedRow } from "../rows";
import { abridged, describe, notice } from "../widgets";

type Side = "callers" | "callees";

/** Sandwich has a function in the middle, with its callers above and its callees below. */
export class Sandwich {
  readonly element = h("aside", { class: "sandwich", "aria-label": "Callers and callees" });
  private readonly callers: Chart;
  private readonly callees: Chart;
  private readonly middle = h("div", { class: "middle" });
  private readonly layers: HTMLElement[];
  private opened = { of: "", callers: "", callees: "" }; // the stubs that the user has opened

  constructor(private readonly context: Context) {
    const activate = (side: Side) => (frame: Frame) => {
      if (frame.name?.id) return context.store.go(context.selecting(frame.name));
      this.opened[side] = pathOf(frame);
      context.store.amend({});
    };
    this.callers = new Chart(context, { label: "Callers", upward: true, activate: activate("callers") });
    this.callees = new Chart(context, { label: "Callees", activate: activate("callees") });
    this.layers = [this.callers.element, h("h3", {}, "↑ Callers"), this.middle, h("h3", {}, "↓ Callees"), this.callees.element];
  }

  /** update shows the selection or, without one, the first row. */
  async update(first: Name | undefined, signal: AbortSignal): Promise<void> {
    const { context } = this;
    const { g } = context.state;
    const row = selectedRow({ ...context.state, ...(!context.state.sel && first && context.selecting(first)) });
    const { id: sel, label } = row;
    const params = { g, sel, line: String(row.line ?? ""), key: row.key ?? "", px: "1024" };
    const of = JSON.stringify(context.params(params));
    if (this.opened.of !== of) this.opened = { of, callers: "", callees: "" };
    const { opened } = this;
    try {
      const ask = (side: Side) => context.ask("flame", { ...params, side, z: opened[side] }, signal);
      const [callers, callees] = await Promise.all([ask("callers"), ask("callees")]);
      if (!this.middle.isConnected) replace(this.element, ...this.layers);
      this.callers.show({ flame: callers, zoom: opened.callers, rootLabel: label, hasFlat: false });
      this.callees.show({ flame: callees, zoom: opened.callees, rootLabel: label, hasFlat: true });
      const cum = this.callees.root?.cost ?? { value: 0 };
      replace(this.middle, abridged({ title: sel }, label), h("span", {}, "cum ", ...describe(cum, callees.measure)));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      replace(this.element, notice(error.message));
    }
  }
}
