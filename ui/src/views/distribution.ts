// The histogram of a handler's latency, with a brush. Its bins are equally wide on a logarithmic scale.

import type { Handler } from "../api";
import { classes, h, onKeys, styled } from "../dom";
import { count, quantity } from "../format";

/** A BinRange is the indexes of a first and a last bin. */
export type BinRange = [from: number, to: number];

const binsPerOctave = 8; // as in package trace

export function binOf(seconds: number): number {
  return Math.floor(binsPerOctave * Math.log2(seconds));
}

export function lowerEdge(bin: number): number {
  return 2 ** (bin / binsPerOctave);
}

export function time(seconds: number): string {
  return quantity(seconds, { name: "seconds", kind: "time", size: 1e9, scaled: true });
}

/** distribution draws a row for each side of a comparison, on one axis. */
export function distribution(sides: Handler[], range: BinRange | undefined, choose: (range: BinRange) => void): HTMLElement {
  const used = sides.flatMap(({ bins }) => bins.map(({ index }) => index));
  const [first, last] = [Math.min(...used) - 2, Math.max(...used) + 2];
  const width = last - first + 1;
  const across = (bin: number): string => `${(100 * (bin - first)) / width}%`;

  const row = ({ bins, p50, p99 }: Handler, side: number): HTMLElement => {
    const most = Math.max(...bins.map(({ count }) => count));
    const bars = bins.map((bin) => {
      const title = `${count(bin.count, "request")} from ${time(lowerEdge(bin.index))} to ${time(lowerEdge(bin.index + 1))}`;
      return styled(h("i", { title }), {
        left: across(bin.index),
        width: across(first + 1),
        height: `${(100 * bin.count) / most}%`,
      });
    });
    const mark = (name: string, seconds: number): HTMLElement =>
      styled(h("b", { class: name }, name), { left: across(binsPerOctave * Math.log2(seconds)) });
    const isBefore = side < sides.length - 1;
    const caption = sides.length > 1 && h("span", { class: "faint" }, isBefore ? "Before" : "After");
    return h("div", { class: classes({ bars: true, before: isBefore }) }, caption, ...bars, mark("p50", p50), mark("p99", p99));
  };
  const ticks = [0, 1, 2, 3, 4].map((quarter) => h("span", {}, time(lowerEdge(first + (quarter * width) / 4))));
  const brush = h("div", { class: "brush", hidden: true });
  const show = ([from, to]: BinRange): void => {
    styled(brush, { left: across(from), width: across(first + to - from + 1) }).hidden = false;
  };
  const label = "Latency. The arrow keys move the selection, and with Shift its end.";
  const element = h(
    "div",
    { id: "distribution", tabindex: 0, role: "group", "aria-label": label },
    ...sides.map(row),
    brush,
    h("div", { class: "ticks faint" }, ...ticks),
  );
  if (range) show(range);

  const within = (bin: number): number => Math.max(first, Math.min(last, bin));
  const binAt = ({ clientX }: PointerEvent): number => {
    const box = element.getBoundingClientRect();
    return within(first + Math.floor((width * (clientX - box.left)) / box.width));
  };
  element.addEventListener("pointerdown", (down) => {
    if (down.button !== 0) return;
    const between = (event: PointerEvent): BinRange => [Math.min(binAt(down), binAt(event)), Math.max(binAt(down), binAt(event))];
    element.setPointerCapture(down.pointerId);
    element.onpointermove = (event) => show(between(event));
    element.onpointerup = (event) => {
      element.onpointermove = null;
      choose(between(event));
    };
  });
  const move = (by: number) => (event: KeyboardEvent) => {
    const [from, to] = range ?? [first + 2 - by, first + 2 - by];
    choose(event.shiftKey && range ? [from, Math.max(from, within(to + by))] : [within(from + by), within(to + by)]);
  };
  onKeys(element, { ArrowLeft: move(-1), ArrowRight: move(1) });
  return element;
}
