import { withMenu } from "../actions";
import type { Row, Top } from "../api";
import type { Context } from "../context";
import { type Child, h, meter, rebuild } from "../dom";
import { delta, percent, relativeChange } from "../format";
import { changeLabel, link, nameLabel } from "../widgets";

/** FunctionList offers the functions whose source is worth reading: the user's by cum, and the others by flat. */
export class FunctionList {
  readonly element = h("nav", { class: "functions", "aria-label": "Costly functions" });
  private top: Top | undefined;
  private links = new Map<string, HTMLElement>();

  constructor(private readonly context: Context) {}

  async update(signal: AbortSignal): Promise<void> {
    const { context } = this;
    const top = await context.ask("top", { q: context.state.q }, signal);
    if (top === this.top) return;
    this.top = top;
    this.links = new Map();
    const rows = top.rows.filter(({ name }) => context.offers("source", { sel: name.id }));
    rebuild(
      this.element,
      ...this.section(
        "Your code",
        "cum",
        rows.filter(({ name }) => name.own),
        top,
      ),
      ...this.section(
        "Other code",
        "flat",
        rows.filter(({ name }) => !name.own),
        top,
      ),
    );
  }

  mark(id: string): void {
    for (const [other, element] of this.links) element.ariaCurrent = other === id ? "true" : null;
    this.links.get(id)?.scrollIntoView({ block: "nearest" });
  }

  private section(title: string, part: "flat" | "cum", rows: Row[], { measure }: Top): Child[] {
    const most = 40;
    const { context } = this;
    const rank = (row: Row): number => Math.abs(delta(row[part]));
    const entry = (row: Row): HTMLElement => {
      const amount = row[part];
      const figure =
        measure.mode === "comparison"
          ? changeLabel(amount, relativeChange(amount))
          : percent(amount.value, measure.total.value, 1);
      const element = link(
        context,
        () => context.selectingFunction(row.name),
        {},
        nameLabel(row.name),
        h("span", { class: "number" }, figure),
      );
      this.links.set(row.name.id, element);
      return withMenu(context, row.name, meter(element, rank(row) / Math.max(measure.total.value, measure.total.before ?? 0)));
    };
    const best = rows.toSorted((a, b) => rank(b) - rank(a)).slice(0, most);
    return best.length === 0 ? [] : [h("h3", {}, title, h("span", {}, part)), ...best.map(entry)];
  }
}
