import type { Amount, LineDetail } from "../api";
import type { Context } from "../context";
import { classes, h } from "../dom";
import { quantity, sentence } from "../format";
import { describe, link, nameLabel } from "../widgets";

/** lineDetail is what a line of source unfolds into: the functions that it calls, and its instructions. */
export function lineDetail(context: Context, { measure, callees, instructions, warnings = [] }: LineDetail): HTMLElement {
  const calls = callees.map(({ name, cost }) =>
    h(
      "li",
      {},
      link(context, () => context.selectingFunction(name), {}, nameLabel(name)),
      h("span", { class: "number" }, ...describe(cost, measure)),
    ),
  );
  const cell = (amount: Amount | undefined): HTMLElement => h("td", {}, amount && quantity(amount.value, measure.unit));
  // The one copy of a line that was not inlined needs no heading.
  const hasCopies = instructions.some(({ copy }, i) => copy && (i > 0 || !copy.startsWith("in ")));
  const rows = instructions.flatMap(({ address, text, inlined, copy, apart, flat, cum }, i) => [
    hasCopies && copy && h("tr", {}, h("th", { colspan: 5 }, copy)),
    h(
      "tr",
      { class: classes({ costly: !!cum, apart }) },
      cell(flat),
      cell(cum),
      h("td", { class: "faint" }, address),
      h("td", { class: "text" }, text),
      h(
        "td",
        { class: "text faint" },
        (copy || inlined !== instructions[i - 1]?.inlined) && inlined && `inlined from ${inlined}`,
      ),
    ),
  ]);
  const problems = warnings.length === 0 && rows.length === 0 ? ["no instruction belongs to this line"] : warnings;
  return h(
    "div",
    {},
    calls.length > 0 && h("h3", {}, "Calls"),
    calls.length > 0 && h("ul", { class: "calls" }, ...calls),
    h("h3", {}, measure.mode === "comparison" ? "Assembly, with flat and cum after" : "Assembly, with flat and cum"),
    ...problems.map((text) => h("p", { class: "faint" }, sentence(text))),
    h("table", { class: "assembly" }, ...rows),
  );
}
