import { type Amount, type Line, type Listing, type Measure, type Notes, Refusal } from "../api";
import type { Context, Shown, View } from "../context";
import { button, type Child, classes, h, meter, onKeys, replace } from "../dom";
import { delta, percent, quantity, sentence, signed } from "../format";
import { terms } from "../page/help";
import { abridged, changeLabel, code, describe, fullName, notice } from "../widgets";
import { FunctionList } from "./functions";
import { lineDetail } from "./line";

interface Column {
  title: string;
  hint: string;
  cell(line: Line): Child;
}

function columnsOf({ measure, unaligned }: Listing): Column[] {
  const { unit } = measure;
  const column = (title: string, part: "flat" | "cum", show: (amount: Amount) => Child): Column => ({
    title,
    hint: terms[part].replace("function", "line"),
    cell: (line) => line[part] && show(line[part]),
  });
  const value = ({ value }: Amount): Child => value !== 0 && quantity(value, unit);
  if (measure.mode !== "comparison") {
    return [
      column("flat", "flat", value),
      column("cum", "cum", value),
      column("cum%", "cum", ({ value }) => percent(value, measure.total.value, 1)),
    ];
  }
  if (unaligned) return [column("flat after", "flat", value), column("cum after", "cum", value)];
  return [
    column("cum before", "cum", ({ before = 0 }) => quantity(before, unit)),
    column("after", "cum", ({ value }) => quantity(value, unit)),
    column("change", "cum", (amount) => changeLabel(amount, signed(quantity(delta(amount), unit), delta(amount)))),
  ];
}

export class SourceView implements View {
  readonly element: HTMLElement;
  private readonly functions: FunctionList;
  private readonly heading = h("div", { class: "heading" });
  private readonly status = h("div", { class: "status faint" });
  private readonly scroller = h("div", { class: "scroller", tabindex: 0, "aria-label": "Source. Arrows select a line." });
  private readonly detail = h("td", { colspan: 9 });
  private readonly detailRow = h("tr", { class: "detail" }, this.detail);
  private listing: Listing | undefined;
  private rows = new Map<number, HTMLElement>();
  private notes: Notes | undefined;

  constructor(private readonly context: Context) {
    this.functions = new FunctionList(context);
    this.element = h(
      "div",
      { class: "view source" },
      this.functions.element,
      h("div", { class: "column" }, this.heading, this.scroller, this.status),
    );
    const move = (by: number) => (): void => {
      const costly = (this.listing?.lines ?? []).filter((line) => line.cum).map((line) => line.number);
      const from = Number(context.state.line);
      const to = by > 0 ? costly.find((number) => number > from) : costly.findLast((number) => number < (from || Infinity));
      if (to && this.listing) context.store.amend(context.selectingFunction({ ...this.listing.name, line: to }));
    };
    onKeys(this.scroller, { ArrowDown: move(1), ArrowUp: move(-1) });
  }

  focus(): void {
    this.scroller.focus();
  }

  async update(signal: AbortSignal): Promise<Shown> {
    const { context } = this;
    await this.functions.update(signal);
    try {
      const listing = await context.ask("source", { sel: context.state.sel }, signal);
      const isNew = listing !== this.listing;
      if (isNew) this.showListing(listing);
      this.functions.mark(listing.name.id);
      this.addNotes(listing, signal);
      await this.showLine(listing, isNew, signal);
      return { measure: listing.measure, warnings: listing.warnings };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.listing = undefined;
      this.functions.mark("");
      for (const part of [this.heading, this.status]) replace(part);
      replace(this.scroller, notice(error.message));
      return {};
    }
  }

  reveal(): void {
    this.scroller.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
    this.functions.mark(this.listing?.name.id ?? "");
  }

  private showListing(listing: Listing): void {
    const { context } = this;
    const { name, measure, lines, missing } = listing;
    this.listing = listing;
    this.notes = undefined;
    const fact = (label: string, amount: Amount): HTMLElement =>
      h("span", { class: "number" }, h("span", { class: "faint" }, `${label} `), ...describe(amount, measure));
    replace(
      this.heading,
      h(
        "div",
        {},
        h("h2", { class: "name", title: fullName(name) }, abridged({}, name.short)),
        fact("flat", listing.flat),
        fact("cum", listing.cum),
      ),
      h("div", {}, abridged({ class: "faint" }, listing.path ?? name.file ?? "")),
      missing &&
        h(
          "p",
          { class: "missing" },
          `No source: ${missing}.`,
          name.file && " Run hotpath in the program's checkout, or give -source_path.",
        ),
      listing.unaligned &&
        h(
          "p",
          { class: "missing" },
          "The base may have been built from other source, so only the function's totals are compared.",
        ),
    );
    replace(this.status);

    const columns = columnsOf(listing);
    const hottest = Math.max(...lines.map((line) => heat(line, measure)));
    this.rows = new Map();
    lines.forEach((line, i) => {
      const above = lines.slice(0, i).findLast(({ number }) => number >= 0);
      const follows = line.number < 0 || !above || above.number === line.number - 1;
      const text = h("td", { class: "text" }, code(line));
      const row = h(
        "tr",
        { class: classes({ apart: !follows, gone: line.number < 0 }), title: line.number < 0 && "Only the base has this line" },
        ...columns.map(({ cell }) => h("td", {}, cell(line))),
        h("td", { class: "line" }, line.number === 0 ? "?" : String(Math.abs(line.number))),
        line.cum ? meter(text, heat(line, measure) / hottest) : text,
      );
      row.addEventListener("click", () => {
        if (line.number === 0 || getSelection()?.isCollapsed === false) return; // the user is copying text
        context.store.go(
          context.selectingFunction({ ...name, line: context.state.line === String(line.number) ? undefined : line.number }),
        );
      });
      this.rows.set(line.number, row);
    });
    const head = h(
      "tr",
      {},
      ...columns.map(({ title, hint }) => h("th", { title: hint }, title)),
      h("th"),
      h("th", { class: "label faint" }, context.server && "Click a line for its calls and its assembly"),
    );
    replace(this.scroller, h("table", { class: "costs listing" }, h("thead", {}, head), h("tbody", {}, ...this.rows.values())));
  }

  private async showLine(listing: Listing, isNew: boolean, signal: AbortSignal): Promise<void> {
    const { context } = this;
    const { line, intel } = context.state;
    const row = line === "" ? undefined : this.rows.get(Number(line));
    for (const other of this.rows.values()) other.ariaSelected = String(other === row);
    const hottest = listing.lines.toSorted((a, b) => heat(b, listing.measure) - heat(a, listing.measure))[0];
    if (isNew) (row ?? this.rows.get(hottest?.number ?? 0))?.scrollIntoView({ block: "center" });
    if (!row || !context.server) return this.detailRow.remove();

    const detail = await context.ask("line", { sel: listing.name.id, line, intel }, signal).catch((error: unknown) => {
      if (error instanceof Refusal) return error;
      throw error;
    });
    replace(this.detail, detail instanceof Refusal ? notice(detail.message) : lineDetail(context, detail));
    row.after(this.detailRow);
    row.scrollIntoView({ block: "nearest" });
  }

  /** addNotes is not waited for, as the compiler may take seconds. */
  private async addNotes(listing: Listing, signal: AbortSignal): Promise<void> {
    const { context } = this;
    const params = { sel: listing.name.id };
    if (!listing.path || !listing.name.own || !context.offers("notes", params) || (this.notes && !this.notes.elsewhere)) return;
    replace(this.status, "Asking the compiler about escapes and inlining…");
    try {
      this.notes = await context.ask("notes", params, signal);
    } catch (error) {
      if (error instanceof Refusal) replace(this.status, sentence(error.message));
      else if (!signal.aborted) throw error;
      return;
    }
    const { notes, elsewhere, problem } = this.notes;
    for (const { line, kind, text, detail = [] } of notes) {
      this.rows
        .get(line)
        ?.lastElementChild?.append(h("span", { class: `note ${kind}`, title: [text, ...detail].join("\n") }, text));
    }
    const consent = (): void => {
      context.server?.allowCompiling();
      context.store.amend({});
    };
    replace(
      this.status,
      problem && `There are no notes from the compiler: ${problem}`,
      elsewhere &&
        context.server &&
        button(
          { id: "compile", class: "plain" },
          consent,
          "Compile this package, which is outside the working folder's project, for escape and inlining notes",
        ),
    );
  }
}

function heat({ cum }: Line, measure: Measure): number {
  return Math.max(Math.abs(cum?.value ?? 0), measure.mode === "comparison" ? Math.abs(cum?.before ?? 0) : 0);
}
