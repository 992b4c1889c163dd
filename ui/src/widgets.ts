import type { Amount, Line, Measure, Name } from "./api";
import { type Context, groupsFunctions } from "./context";
import { type Attributes, button, type Child, type Choice, classes, h, select, styled } from "./dom";
import { change, cost, delta, isIncomparable, lineName, quantity, sentence, trend } from "./format";
import { type Change, type Key, unselected } from "./state";

/** link leads to another state. It can be opened in a new tab, like any link. */
export function link(context: Context, to: () => Change, attributes: Attributes, ...children: Child[]): HTMLAnchorElement {
  const element = h("a", { href: context.store.address(to()), ...attributes }, ...children);
  element.addEventListener("click", (event) => {
    element.href = context.store.address(to());
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    context.store.go(to());
  });
  return element;
}

/** nameLabel is a short name, with the full one on hover. */
export function nameLabel(name: Name): HTMLElement {
  return abridged({ class: classes({ own: name.own, match: name.match }), title: fullName(name) }, name.short);
}

/** abridged is a name that loses its middle where it does not fit. The style sheet swaps the whole for its two ends. */
export function abridged(attributes: Attributes, text: string): HTMLElement {
  const letters = [...text];
  const cut = letters.length - Math.min(14, Math.ceil(letters.length / 3));
  const ends = { "data-head": letters.slice(0, cut).join(""), "data-tail": letters.slice(cut).join(""), "aria-hidden": "true" };
  return h("span", { ...attributes, class: `name abridged ${attributes.class ?? ""}` }, h("span", {}, text), h("i", ends));
}

export function fullName(name: Name): string {
  return name.file && name.file !== name.id ? `${name.id}\n${placeOf(name)}` : name.id;
}

/** titleOf heads the costs of a row, which must not pass for those of its whole function. */
export function titleOf({ id, line }: Name): string {
  return line ? `${id} line ${lineName(line)}` : id;
}

export function placeOf({ file = "", line }: Name): string {
  return line ? `${file}:${lineName(line)}` : file;
}

export function code(line: Line): HTMLElement {
  return h("code", {}, ...(line.tokens ?? []).map(([kind, text]) => (kind ? h("span", { class: kind }, text) : text)));
}

/** excerpt is a few lines of source, some of them marked. */
export function excerpt(lines: Line[], marked: number[]): HTMLElement {
  const row = (line: Line): HTMLElement =>
    h(
      "div",
      { class: classes({ fault: marked.includes(line.number) }) },
      h("span", { class: "line" }, String(line.number)),
      code(line),
    );
  return h("div", { class: "excerpt" }, ...lines.map(row));
}

export function notice(message: string, ...more: Child[]): HTMLElement {
  return h("div", { class: "notice", role: "status" }, h("p", {}, sentence(message)), ...more);
}

/** changeLabel is red for more, blue for less, and grey for what chance could explain. */
export function changeLabel(amount: Amount, text: string): HTMLElement {
  if (isIncomparable(amount)) return h("span", { class: "same", title: "The profiles cannot tell the change" }, "?");
  const direction = trend(amount);
  const isChance = direction === "same" && delta(amount) !== 0;
  return h("span", { class: direction, title: isChance && "Within the noise of sampling" }, text);
}

/** describe puts an amount into words: with its share, or as before, after and change. */
export function describe(amount: Amount, measure: Measure): Child[] {
  if (measure.mode !== "comparison") return [cost(amount.value, measure)];
  const isChance = trend(amount) === "same" && delta(amount) !== 0;
  return [
    `${quantity(amount.before ?? 0, measure.unit)} → ${quantity(amount.value, measure.unit)} `,
    isIncomparable(amount)
      ? h("span", { class: "same" }, "change not known")
      : changeLabel(amount, change(amount, measure) + (isChance ? ", within noise" : "")),
  ];
}

export function toggle(context: Context, key: Key, label: string, hint: string, also: Change = {}): HTMLElement {
  const isOn = context.state[key] !== "";
  const flip = (): void => context.store.go({ [key]: isOn ? "" : "1", ...also });
  return button({ id: key, "aria-pressed": String(isOn), title: hint }, flip, label);
}

const granularities: Choice[] = [
  ["", "function"],
  ["lines", "line"],
  ["files", "file"],
  ["packages", "package"],
];

function granularityOf(context: Context): string {
  return context.state.g === "functions" ? "" : context.state.g;
}

/** rowNoun is what one row or box stands for. */
export function rowNoun(context: Context): string {
  return granularities.find(([value]) => value === granularityOf(context))?.[1] ?? "row";
}

export function granularitySelect(context: Context, topic: "flame" | "top" | "graph"): Child {
  const chosen = granularityOf(context);
  const choices = granularities.filter(([g]) => g === chosen || context.offers(topic, { g }));
  if (!choices.some(([g]) => g === chosen)) choices.push([chosen, chosen]); // one of pprof's rarer ones
  return (
    choices.length > 1 &&
    select("granularity", "By", choices, chosen, (g) => {
      const keepsSelection = !groupsFunctions(g) && !groupsFunctions(chosen);
      const { sel, name } = context.state;
      context.store.go({ g, z: "", ...unselected, ...(keepsSelection && { sel, name }) });
    })
  );
}

export function swatch(colour: string, label: string): HTMLElement {
  return h("span", { class: "key" }, styled(h("i", { class: "swatch" }), { background: colour }), label);
}

/** changeKey explains the colours of a comparison or a difference. */
export function changeKey(context: Context): HTMLElement[] {
  const { palette } = context;
  if ((context.params().scale || context.sampleType.scales[0]) === "share") return [swatch(palette.neutral, "change not known")];
  return [
    swatch(palette.ofChange(0.8), "more"),
    swatch(palette.ofChange(-0.8), "less"),
    swatch(palette.neutral, "same, or within noise"),
  ];
}
