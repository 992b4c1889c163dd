import { type Labels, Refusal } from "../api";
import type { Context } from "../context";
import { button, h, meter, rebuild } from "../dom";
import { count } from "../format";
import { abridged, describe, notice } from "../widgets";
import { Panel } from "./panel";

/** LabelPanel lists what each label costs. A click keeps only its samples. */
export class LabelPanel extends Panel {
  private asking = new AbortController();

  constructor(private readonly context: Context) {
    super("labels", "Labels");
  }

  update(): void {
    if (this.isOpen) this.fill();
  }

  protected async fill(): Promise<void> {
    this.asking.abort();
    this.asking = new AbortController();
    const { signal } = this.asking;
    try {
      const labels = await this.context.ask("labels", {}, signal);
      const sections = labels.keys.map((key, i) => this.section(labels, key, i));
      const rest = labels.count - sections.length;
      if (rest > 0) sections.push(h("section", { class: "faint" }, `and ${count(rest, "more key")}, which Filter can name`));
      rebuild(this.element, ...(sections.length > 0 ? sections : [notice("no sample with a label has a cost")]));
      if (!this.element.contains(document.activeElement)) this.element.querySelector("button")?.focus();
    } catch (error) {
      if (error instanceof Refusal) rebuild(this.element, notice(error.message));
      else if (!signal.aborted) throw error;
    }
  }

  private section({ measure }: Labels, { key, values, count: all }: Labels["keys"][number], position: number): HTMLElement {
    const { state, store } = this.context;
    const rows = values.map(({ text, cost, filter }, i) => {
      const flip = (which: "tf" | "ti") => (): void => store.go({ [which]: state[which] === filter ? "" : filter });
      const keep = button(
        { id: `label-${position}-${i}`, class: "value", "aria-pressed": String(state.tf === filter), title: text },
        flip("tf"),
        abridged({}, text),
        h("span", { class: "number" }, ...describe(cost, measure)),
      );
      const drop = button(
        {
          id: `unlabel-${position}-${i}`,
          class: "quiet",
          "aria-pressed": String(state.ti === filter),
          title: "Drop these samples",
        },
        flip("ti"),
        "drop",
      );
      return h("li", {}, meter(keep, cost.value / measure.total.value), drop);
    });
    const rest = all > values.length && h("p", { class: "faint" }, `and ${count(all - values.length, "smaller value")}`);
    return h("section", {}, h("h3", {}, key), h("ul", {}, ...rows), rest);
  }
}
