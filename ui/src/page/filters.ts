import type { Context } from "../context";
import { button, h, replace } from "../dom";
import { rowFilters, spellRowFilters } from "../rows";
import { type Change, type FilterKey, filterKeys, type Key } from "../state";
import { abridged } from "../widgets";
import { Panel } from "./panel";

const filters: Record<FilterKey, [name: string, hint: string]> = {
  f: ["focus", "keep the samples that pass through"],
  i: ["ignore", "drop the samples that pass through"],
  h: ["hide", "take these frames out of stacks"],
  s: ["show", "keep only these frames in stacks"],
  sf: ["show from", "start stacks at this frame"],
  prunefrom: ["prune from", "end stacks at this frame"],
  tf: ["with label", "key=regexp, or bytes=1kb:"],
  ti: ["without label", "key=regexp, or bytes=1kb:"],
  tagroot: ["root by label", "keys, with commas between"],
  tagleaf: ["leaf by label", "keys, with commas between"],
};

const switches = [
  ["rel", "Take percentages of what the filters keep"],
  ["noinlines", "Charge inlined code to its caller"],
] as const;

/** Filters is the form with pprof's filters, and a chip for each that is set. */
export class Filters extends Panel {
  constructor(private readonly context: Context) {
    super("filters", "Filter");
  }

  chips(): HTMLElement[] {
    const { state, store, server } = this.context;
    const chip = (id: string, name: string, value: string, full: string, removal: Change): HTMLElement =>
      h(
        "span",
        { class: "chip", title: `${name} ${full}` },
        h("b", {}, name),
        value !== "" && abridged({}, value),
        server && button({ id: `clear-${id}`, "aria-label": `Remove ${name}` }, () => store.go(removal), "×"),
      );
    const option = (key: Key, name: string, value: string): HTMLElement => chip(key, name, value, value, { [key]: "" });
    const rows = rowFilters(state);
    return [
      ...filterKeys.filter((key) => state[key] !== "").map((key) => option(key, filters[key][0], state[key])),
      ...rows.map(({ verb, label, id }, i) => chip(`row-${i}`, verb, label, id, { rows: spellRowFilters(rows.toSpliced(i, 1)) })),
      ...(isOn(state.noinlines) ? [option("noinlines", "no inlined frames", "")] : []),
      ...(isOn(state.rel) ? [option("rel", "% of what is kept", "")] : []),
      ...(state.divide ? [option("divide", "divided by", state.divide)] : []),
    ];
  }

  protected fill(): void {
    const { state, store } = this.context;
    const fields = filterKeys.map((key) =>
      h("input", { name: key, value: state[key], placeholder: filters[key][1], spellcheck: "false", autocomplete: "off" }),
    );
    const boxes = switches.map(([key]) => h("input", { name: key, type: "checkbox", checked: isOn(state[key]) }));
    const apply = (read: (input: HTMLInputElement) => string, also: Change = {}): void => {
      const change: Change = Object.fromEntries([...fields, ...boxes].map((input) => [input.name, read(input)]));
      this.element.hidePopover();
      store.go({ ...change, ...also });
    };
    const form = h(
      "form",
      {},
      h("p", { class: "faint" }, "Each is a regexp of function or file names, as in pprof."),
      ...filterKeys.map((key, i) => h("label", { class: "row" }, h("span", {}, filters[key][0]), fields[i])),
      ...switches.map(([, label], i) => h("label", { class: "switch" }, boxes[i], label)),
      h(
        "div",
        { class: "buttons" },
        button({}, () => apply(() => "", { rows: "" }), "Clear all"),
        h("button", { class: "primary" }, "Apply"),
      ),
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      apply((input) => (input.type === "checkbox" ? (input.checked ? "1" : "") : input.value.trim()));
    });
    replace(this.element, form);
    fields[0]?.focus();
  }
}

function isOn(value: string): boolean {
  return /^[1ty]/i.test(value);
}
