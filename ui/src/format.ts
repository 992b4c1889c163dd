import type { Amount, Measure, Scale } from "./api";

type Step = [size: number, symbol: string];

// As in pprof, a kB is 1,024 bytes.
const steps: Record<"time" | "memory", Step[]> = {
  time: [
    [1, "ns"],
    [1e3, "µs"],
    [1e6, "ms"],
    [1e9, "s"],
    [3600e9, "h"],
  ],
  memory: ["B", "kB", "MB", "GB", "TB", "PB"].map((symbol, power) => [1024 ** power, symbol]),
};

const twoDecimals = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const twoDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });

const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

export function number(value: number, isRough = false): string {
  return (isRough ? threeDigits : Math.abs(value) < 0.1 ? twoDigits : twoDecimals).format(value || 0).replace("-", "−");
}

export function quantity(value: number, unit: Measure["unit"]): string {
  if (unit.kind === "share") return `${number(value, true)}%`;
  if (unit.kind === "other" || value === 0) return number(value, unit.scaled);
  const amount = value * unit.size;
  // What rounds up to the next unit is shown in that.
  const [size, symbol] = steps[unit.kind].findLast(([size], i) => i === 0 || size <= Math.abs(amount) * 1.0005) ?? [1, ""];
  return `${number(amount / size, unit.scaled)} ${symbol}`;
}

export const nanoseconds: Measure["unit"] = { name: "nanoseconds", kind: "time", size: 1 };
export const bytes: Measure["unit"] = { name: "bytes", kind: "memory", size: 1 };

export function percent(part: number, whole: number, decimals = 2): string {
  const share = whole === 0 ? 0 : (100 * part) / whole;
  if (share === 0) return "0%";
  if (Math.abs(share) < 10 ** -decimals) return `${share < 0 ? "−" : ""}<${10 ** -decimals}%`;
  const text = share.toFixed(decimals).replace("-", "−");
  return `${Number(text) === 100 ? "100" : text}%`;
}

/** cost is a value with its share of the total. */
export function cost(value: number, measure: Measure): string {
  return `${quantity(value, measure.unit)} (${percent(value, measure.total.value)})`;
}

/** delta leaves out what only the rounding of scaled values has made. */
export function delta({ value, before = 0 }: Amount): number {
  return Math.abs(value - before) <= 1e-7 * Math.abs(before) ? 0 : value - before;
}

/** weight is how large an amount is, on both sides together. */
export function weight({ value, before = 0 }: Amount): number {
  return Math.abs(value) + Math.abs(before);
}

export function signed(text: string, value: number): string {
  return value > 0 ? `+${text}` : text;
}

/** isIncomparable is true where the two sides may have done different amounts of work. */
export function isIncomparable({ noise = 0 }: Amount): boolean {
  return noise < 0;
}

export function relativeChange(amount: Amount): string {
  const change = delta(amount);
  if (isIncomparable(amount)) return "?";
  if (change === 0) return "same";
  // A few samples on one side do not show that the other never ran the code.
  if (!amount.before) return trend(amount) === "same" ? "from 0" : "new";
  if (amount.value === 0) return trend(amount) === "same" ? "to 0" : "gone";
  const ratio = change / Math.abs(amount.before);
  return signed(percent(ratio, 1, Math.abs(ratio) < 0.1 || (ratio < -0.99 && ratio > -1) ? 1 : 0), change);
}

export type Trend = "more" | "less" | "same";

/** trend is "same" for a change that sampling alone could have made. */
export function trend(amount: Amount): Trend {
  const change = delta(amount);
  if (isIncomparable(amount) || Math.abs(change) <= (amount.noise ?? 0)) return "same";
  return change > 0 ? "more" : "less";
}

export function change(amount: Amount, measure: Measure): string {
  const size = delta(amount);
  return size === 0 ? "no change" : `${signed(quantity(size, measure.unit), size)} (${relativeChange(amount)})`;
}

export const scaleNames: Record<Scale, string> = {
  none: "as measured",
  operation: "per operation",
  request: "per request",
  second: "per second",
  total: "scaled to the same total",
  share: "as a share of each side",
};

/** lineName spells the number of a line, which is negative if only the base of a comparison has it. */
export function lineName(line: number): string {
  return line < 0 ? `${-line} (before)` : String(line);
}

export function count(n: number, noun: string): string {
  return `${number(n)} ${noun}${number(n) === "1" ? "" : "s"}`;
}

/** shortPlace is a line of a file, with only the file's own folder. */
export function shortPlace({ file, line }: { file: string; line: number }): string {
  return file.split("/").slice(-2).join("/") + (line > 0 ? `:${line}` : "");
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** sentence turns a message of the command line's into one for a page. */
export function sentence(message: string): string {
  const startsWithWord = /^[a-z]+ /.test(message) && !message.startsWith("hotpath");
  return `${startsWithWord ? capitalised(message) : message}.`;
}

const typeNames: Record<string, string> = {
  cpu: "CPU time",
  alloc_space: "allocated bytes",
  alloc_objects: "allocations",
  inuse_space: "live bytes",
  inuse_objects: "live objects",
  delay: "time spent waiting",
  contentions: "waits",
  goroutine: "goroutines",
};

export function typeName(type: string, isWall = false): string {
  if (isWall) return type === "samples" ? "wall-clock samples" : "wall time";
  return (Object.hasOwn(typeNames, type) && typeNames[type]) || type;
}
