import { withMenu } from "../actions";
import type { Amount, Row, Top } from "../api";
import type { Context, Shown, View } from "../context";
import { button, type Child, h, meter, onKeys, rebuild, replace } from "../dom";
import { count, delta, number, percent, quantity, relativeChange, signed } from "../format";
import { terms } from "../page/help";
import { nextIndex } from "../page/search";
import { pick } from "../state";
import { changeLabel, granularitySelect, nameLabel, notice, rowNoun } from "../widgets";
import { Sandwich } from "./sandwich";

interface Column {
  title: string;
  hint: string;
  sort?: string;
  /** rank orders the rows, the largest first. */
  rank?(row: Row): number;
  cell(row: Row, sum: number): Child;
  share?(row: Row): number;
}

function columnsOf({ measure, rows }: Top): Column[] {
  const { unit, total } = measure;
  const value = (part: "flat" | "cum", title: string, sort: string, of: (amount: Amount) => number): Column => ({
    title,
    hint: terms[part],
    sort,
    rank: (row) => Math.abs(of(row[part])),
    cell: (row) => quantity(of(row[part]), unit),
  });
  if (measure.mode === "comparison") {
    return (["flat", "cum"] as const).flatMap((part): Column[] => [
      value(part, `${part} before`, `${part}-before`, (amount) => amount.before ?? 0),
      value(part, "after", `${part}-after`, (amount) => amount.value),
      {
        ...value(part, "change", part, delta),
        cell: (row) => changeLabel(row[part], signed(quantity(delta(row[part]), unit), delta(row[part]))),
      },
      {
        title: "%",
        hint: "The change as a share of the cost before.",
        cell: (row) => delta(row[part]) !== 0 && changeLabel(row[part], relativeChange(row[part])),
      },
    ]);
  }
  const largest = { flat: Math.abs(rows[0]?.flat.value ?? 0), cum: total.value };
  const pair = (part: "flat" | "cum"): Column[] => [
    value(part, part, part, (amount) => amount.value),
    {
      title: `${part}%`,
      hint: terms[`${part}%`],
      cell: (row) => percent(row[part].value, total.value),
      share: (row) => row[part].value / largest[part],
    },
  ];
  return [
    ...pair("flat"),
    { title: "sum%", hint: terms["sum%"], cell: (_, sum) => h("span", { class: "faint" }, percent(sum, total.value)) },
    ...pair("cum"),
  ];
}

export class TopView implements View {
  readonly element: HTMLElement;
  private readonly toolbar = h("div", { class: "toolbar" });
  private readonly scroller = h("div", { class: "scroller", tabindex: 0, "aria-label": "Table. Arrows select a row." });
  private readonly sandwich: Sandwich;
  private rows: { row: Row; element: HTMLElement }[] = [];
  private drawn: { top: Top; sort: string } | undefined;

  constructor(private readonly context: Context) {
    this.sandwich = new Sandwich(context);
    this.element = h(
      "div",
      { class: "view top" },
      h("div", { class: "column" }, this.toolbar, this.scroller),
      this.sandwich.element,
    );
    const move = (by: number) => (): void => {
      const from = this.rows.findIndex(({ row }) => context.isSelected(row.name));
      const to = this.rows[Math.max(0, Math.min(from + by, this.rows.length - 1))];
      if (to) context.store.amend(context.selecting(to.row.name));
    };
    onKeys(this.scroller, {
      ArrowDown: move(1),
      ArrowUp: move(-1),
      PageDown: move(20),
      PageUp: move(-20),
      Home: move(-Infinity),
      End: move(Infinity),
    });
  }

  focus(): void {
    this.scroller.focus();
  }

  async update(signal: AbortSignal): Promise<Shown> {
    const { context } = this;
    const top = await context.ask("top", pick(context.state, ["g", "q"]), signal);
    const sort = context.state.sort || "flat";
    if (this.drawn?.top !== top || this.drawn.sort !== sort) this.showTable(top, sort);
    this.drawn = { top, sort };
    const noun = count(top.count, rowNoun(context)) + (top.among ? ` among the ${number(top.among)} in this file` : "");
    rebuild(
      this.toolbar,
      granularitySelect(context, "top"),
      h("span", { class: "faint" }, top.complete < top.count ? `The costliest ${number(top.complete)} of ${noun}` : noun),
      button(
        { id: "terms", class: "plain aside" },
        () => document.getElementById("help")?.click(),
        "What are flat, cum and sum%?",
      ),
    );
    for (const { row, element } of this.rows) element.ariaSelected = String(context.isSelected(row.name));
    this.reveal(false); // at once, for the arrow keys
    await this.sandwich.update(this.rows[0]?.row.name, signal);
    return { measure: top.measure, matched: top.matched };
  }

  reveal(isNew: boolean): void {
    this.scroller.querySelector("[aria-selected=true]")?.scrollIntoView({ block: isNew ? "center" : "nearest" });
  }

  async step(by: number): Promise<string> {
    const { context, rows } = this;
    const index = nextIndex(
      rows.findIndex(({ row }) => context.isSelected(row.name)),
      by,
      rows.length,
    );
    const name = rows[index]?.row.name;
    if (!name) return "";
    await context.store.amend(context.selecting(name));
    return `${index + 1} of ${rows.length}`;
  }

  private showTable(top: Top, sort: string): void {
    const { context } = this;
    const columns = columnsOf(top);
    const rank =
      (columns.find((column) => column.sort === sort) ?? columns.find((column) => column.sort === "flat"))?.rank ?? (() => 0);
    const rows = top.rows.toSorted((a, b) => rank(b) - rank(a)).slice(0, top.complete);
    if (sort === "name") rows.sort((a, b) => a.name.short.localeCompare(b.name.short));

    let sum = 0;
    this.rows = rows.map((row) => {
      sum += row.flat.value;
      const cells = columns.map(({ cell, share }) => {
        const element = h("td", {}, cell(row, sum));
        return share ? meter(element, share(row)) : element;
      });
      const inlining = row.inlining && h("span", { class: "tag" }, row.inlining === "inline" ? "inlined" : "partly inlined");
      const element = withMenu(
        context,
        row.name,
        h("tr", {}, ...cells, h("td", { class: "label" }, h("div", {}, nameLabel(row.name), inlining))),
      );
      element.addEventListener("click", () => context.store.go(context.selecting(row.name)));
      element.addEventListener("dblclick", () => context.store.go({ view: "source" }));
      return { row, element };
    });

    const heading = ({ title, hint, sort: key }: Pick<Column, "title" | "hint" | "sort">): HTMLElement =>
      h(
        "th",
        {
          title: hint,
          class: key === "name" && "label",
          "aria-sort": key === sort && (key === "name" ? "ascending" : "descending"),
        },
        key ? button({ id: `sort-${key}` }, () => context.store.go({ sort: key }), title) : title,
      );
    const head = h("tr", {}, ...[...columns, { title: rowNoun(context), hint: "Sort by name", sort: "name" }].map(heading));
    const table = h(
      "table",
      { class: `costs ${top.measure.mode}` },
      h("thead", {}, head),
      h("tbody", {}, ...this.rows.map(({ element }) => element)),
    );
    if (rows.length > 0) rebuild(this.scroller, table);
    else
      replace(
        this.scroller,
        notice(
          top.among
            ? `none of the ${number(top.among)} rows in this file matches`
            : context.state.q
              ? "nothing matches the search"
              : "nothing has a cost here",
        ),
      );
    this.scroller.scrollTop = 0;
  }
}
