// The two cards above the findings: the cost by cause, and the benchmarks' results.

import type { Amount, Benchmark, Explanation } from "../api";
import { type Child, h, styled } from "../dom";
import { bytes, capitalised, nanoseconds, number, percent, quantity, relativeChange } from "../format";

const causeHues: Record<string, number> = {
  compute: 215,
  alloc: 22,
  gc: 350,
  copy: 48,
  map: 160,
  string: 268,
  format: 322,
  regexp: 95,
  reflect: 245,
  encoding: 185,
  scheduler: 70,
  syscall: 198,
  lock: 295,
  channel: 130,
  sleep: 112,
  network: 178,
};

export function tinted<E extends HTMLElement>(element: E, cause: string): E {
  return styled(element, { "--hue": String(causeHues[cause] ?? 215) });
}

export function wholePercent(share: number): string {
  return percent(share, 1, share < 0.1 ? 1 : 0);
}

export function causes(after: Explanation, before: Explanation | undefined): HTMLElement {
  const sides = before ? [before, after] : [after];
  const shareOf = ({ summary }: Explanation, name: string): number =>
    summary.causes?.find(({ cause }) => cause === name)?.share ?? 0;
  const names = [...new Set(sides.toReversed().flatMap(({ summary }) => (summary.causes ?? []).map(({ cause }) => cause)))];
  const bar = (side: Explanation, i: number): HTMLElement => {
    const part = (name: string): HTMLElement =>
      styled(tinted(h("i", { title: `${name} ${wholePercent(shareOf(side, name))}` }), name), {
        flex: `${shareOf(side, name)} 0 0`,
      });
    return h(
      "div",
      { class: "bar" },
      before && h("span", { class: "faint" }, i === 0 ? "before" : "after"),
      h("div", {}, ...names.filter((name) => shareOf(side, name) > 0).map(part)),
    );
  };
  const key = (name: string): HTMLElement =>
    h(
      "span",
      { class: "key" },
      tinted(h("i", { class: "swatch" }), name),
      name,
      h("b", {}, sides.map((side) => wholePercent(shareOf(side, name))).join(" → ")),
    );
  const { own = [], summary } = after;
  const { idle = 0 } = summary;
  const remarks = [
    own.length > 0 && `Your code: ${own.slice(0, 4).join(", ")}${own.length > 4 ? ` and ${own.length - 4} more` : ""}.`,
    summary.outside_own_code >= 0.02 && `${wholePercent(summary.outside_own_code)} is outside it.`,
    summary.in_tests >= 0.02 && `${wholePercent(summary.in_tests)} is in test code.`,
    idle >= 0.005 &&
      `${wholePercent(idle)} of the ${summary.of.endsWith("wall time") ? "wall time" : "waiting"} is idle. It is left out here, but not in the other views.`,
    (after.benchmarks?.length ?? 0) > 1 &&
      "Each benchmark weighs the same here, so these shares differ from those of the other views.",
  ];
  return h(
    "section",
    { class: "card causes" },
    h("h2", {}, `${capitalised(summary.of)} by cause`),
    ...sides.map(bar),
    h("div", { class: "legend" }, ...names.filter((name) => sides.some((side) => shareOf(side, name) >= 0.01)).map(key)),
    h("p", { class: "faint" }, remarks.filter(Boolean).join(" ")),
  );
}

export function benchmarks(after: Benchmark[] | undefined, before: Benchmark[] | undefined): Child {
  const measures: [string, (benchmark: Benchmark) => number, (value: number) => string][] = [
    ["time/op", (b) => b.ns_per_op, (value) => quantity(value, nanoseconds)],
    ["bytes/op", (b) => b.bytes_per_op, (value) => quantity(value, bytes)],
    ["allocs/op", (b) => b.allocs_per_op, (value) => number(value)],
  ];
  const row = (benchmark: Benchmark): HTMLElement => {
    const namesakes = before?.filter(({ name }) => name === benchmark.name) ?? [];
    const old =
      namesakes.find((other) => other.package === benchmark.package) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
    const cells = measures.map(([, of, show]) => {
      const amount: Amount = { value: of(benchmark), before: old && of(old) };
      // One run of each is no proof of a change, so it gets no colour.
      return h(
        "td",
        { title: old && `Before: ${show(of(old))}` },
        show(amount.value),
        old && h("span", { class: "faint" }, ` ${relativeChange(amount)}`),
      );
    });
    return h(
      "tr",
      {},
      h("td", { class: "label", title: `${benchmark.package}.${benchmark.name}` }, benchmark.name.replace(/^Benchmark(?=.)/, "")),
      ...cells,
    );
  };
  const head = h("tr", {}, h("th", { class: "label" }, "Benchmark"), ...measures.map(([title]) => h("th", {}, title)));
  return (
    after && h("section", { class: "card benchmarks" }, h("table", {}, h("thead", {}, head), h("tbody", {}, ...after.map(row))))
  );
}
