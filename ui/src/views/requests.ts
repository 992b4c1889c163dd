// The Requests view: handlers, the distribution of one, the parts of some of its requests, and one of them in time.

import type { Doing, Handler, Part, Requests, Traced, Waterfall } from "../api";
import type { Context, Shown, View } from "../context";
import { button, type Child, classes, h, meter, rebuild, replace, segments, styled } from "../dom";
import { count, number, shortPlace, signed } from "../format";
import { abridged, excerpt, notice } from "../widgets";
import { tinted } from "./causes";
import { type BinRange, binOf, distribution, lowerEdge, time } from "./distribution";

/** A Side is one handler in one trace, with the parts of the requests that are selected. */
interface Side {
  traced: Traced;
  handler: Handler;
  parts: Part[];
  count?: number;
}

export class RequestsView implements View {
  readonly element = h("div", { class: "view findings requests", tabindex: -1 });
  private isLoaded = false;

  constructor(private readonly context: Context) {}

  focus(): void {
    this.element.focus();
  }

  async update(signal: AbortSignal): Promise<Shown> {
    if (!this.isLoaded) replace(this.element, h("div", { class: "notice waiting" }, "Reading the trace and the source…"));
    const requests = await this.context.ask("requests", {}, signal);
    this.isLoaded = true;
    const { scrollTop } = this.element;
    rebuild(this.element, h("div", { class: "paper" }, ...this.sections(requests)));
    this.element.scrollTop = scrollTop;
    const lacksBase = this.context.session.before && !requests.before;
    return { warnings: lacksBase ? ["the base has no execution trace, so its requests are not compared"] : [] };
  }

  private sections({ after, before }: Requests): Child[] {
    const { state, store } = this.context;
    const handler = after.handlers.find(({ name }) => name === state.hd) ?? after.handlers[0];
    if (!handler) return [notice("no request both begins and ends in the trace")];
    const range = parseRange(state.lat);
    const now = select(after, handler, state.lat);
    const earlier = before?.handlers.find(({ name }) => name === handler.name);
    const old = before && earlier && select(before, earlier, state.lat);
    const choose = (lat: string): void => store.go({ lat, ex: "" });
    const presets: [string, string][] = [
      ["", "All"],
      ["typical", "Typical"],
      ["slow", "Slowest 1%"],
    ];
    return [
      this.handlers(after, before, handler),
      h(
        "section",
        { class: "card" },
        h(
          "div",
          { class: "heading" },
          h("h2", {}, "Latency"),
          h("span", { class: "faint", id: "selected" }, describeSelection(state.lat, now)),
          segments("requests", "Requests", presets, state.lat, choose),
        ),
        distribution(earlier ? [earlier, handler] : [handler], range, ([from, to]) => choose(`${from}_${to}`)),
      ),
      h("div", { class: "pair" }, this.parts(now, old), this.source(now, old)),
      this.waterfall(now),
    ];
  }

  private handlers(after: Traced, before: Traced | undefined, chosen: Handler): HTMLElement {
    const row = (handler: Handler, i: number): HTMLElement => {
      const old = before?.handlers.find(({ name }) => name === handler.name);
      const cell = (text: (of: Handler) => string): HTMLElement => h("td", {}, old && `${text(old)} → `, text(handler));
      const go = (): void => this.context.store.go({ hd: handler.name, lat: "", ex: "", part: "" });
      return h(
        "tr",
        { class: classes({ chosen: handler === chosen }) },
        h("td", { class: "label" }, button({ id: `handler-${i}`, class: "plain" }, go, abridged({}, handler.short))),
        cell(({ count, atLeast }) => (atLeast ? "≥ " : "") + number(count)),
        cell(({ p50 }) => time(p50)),
        cell(({ p99, overdue }) => (overdue ? "≥ " : "") + time(p99)),
      );
    };
    const notes = [
      `From ${time(after.seconds)} of execution trace.`,
      after.unfinished > 0 && ` Left out, as it has only a part of them: ${count(after.unfinished, "request")}.`,
      after.count > after.handlers.length && ` And ${count(after.count - after.handlers.length, "more handler")}.`,
      after.handlers.some(({ name }) => name === "(unnamed)") &&
        " A trace shows a handler only while it waits or is sampled, so the unnamed requests may be of any." +
          " A handler's times are of those that waited.",
      after.handlers.some(({ overdue }) => overdue) && " Some requests outlast the trace, and took longer than is shown.",
    ];
    return h(
      "section",
      { class: "card handlers" },
      h("div", {}, h("table", {}, headings("Handler", "Requests", "p50", "p99"), ...after.handlers.map(row))),
      h("p", { class: "faint" }, ...notes),
    );
  }

  private parts(now: Side, old: Side | undefined): HTMLElement {
    const find = (side: Side, key: string): Part | undefined => side.parts.find((part) => doingOf(side, part.doing).key === key);
    const gone = old?.parts.filter((part) => !find(now, doingOf(old, part.doing).key)) ?? [];
    const listed = [...now.parts.map((part) => ({ side: now, part })), ...gone.map((part) => ({ side: old ?? now, part }))];
    const longest = Math.max(...listed.map(({ part }) => part.seconds));
    const cells = (seconds: number, before: number): Child[] => [
      old && h("td", {}, time(before)),
      meter(h("td", {}, time(seconds)), seconds / longest),
      old && h("td", {}, signed(time(seconds - before), seconds - before)),
    ];
    const row = ({ side, part }: { side: Side; part: Part }, i: number): HTMLElement => {
      const { key } = doingOf(side, part.doing);
      return h(
        "tr",
        {},
        h(
          "td",
          { class: "label" },
          this.label(`part-${i}`, doingOf(side, part.doing)),
          part.behind >= 0 && h("div", { class: "behind" }, this.label(`behind-${i}`, doingOf(side, part.behind), true)),
        ),
        ...cells(find(now, key)?.seconds ?? 0, (old && find(old, key)?.seconds) ?? 0),
      );
    };
    const total = (side: Side | undefined): number => side?.parts.reduce((sum, { seconds }) => sum + seconds, 0) ?? 0;
    const titles = old ? ["Before", "After", "Change"] : ["For a request"];
    return h(
      "section",
      { class: "card parts" },
      listed.length === 0
        ? notice("no request is in this range")
        : h(
            "table",
            {},
            headings("Where the time goes", ...titles),
            ...listed.map(row),
            h("tr", { class: "total" }, h("td", { class: "label" }, "In all"), ...cells(total(now), total(old))),
          ),
    );
  }

  /** label names what a request does, and leads to the source of that. */
  private label(id: string, doing: Doing, isBehind = false): HTMLElement {
    const { state, store } = this.context;
    const place = shortPlace(doing);
    return button(
      { id, class: "plain doing", title: doing.function, "aria-pressed": String(state.part === doing.key), disabled: !place },
      () => store.go({ part: doing.key }),
      tinted(h("i", { class: "dot" }), doing.cause),
      place !== "" && h("span", { class: "place" }, place),
      isBehind ? `behind a goroutine that ${doing.what}` : doing.what,
    );
  }

  private source(now: Side, old: Side | undefined): Child {
    const { part } = this.context.state;
    const matches = ({ key, file, line }: Doing): boolean => key === part || `${file}:${line}` === part;
    const current = now.traced.doings.find(matches);
    const doing = current ?? old?.traced.doings.find(matches) ?? now.traced.doings[now.parts[0]?.doing ?? -1];
    if (!doing?.file) return false;
    const isOld = !now.traced.doings.includes(doing);
    return h(
      "section",
      { class: "card finding", id: "part-source" },
      h(
        "div",
        { class: "heading" },
        h("h2", {}, doing.function),
        h("span", { class: "faint" }, shortPlace(doing), isOld && ", before"),
      ),
      doing.code?.length ? excerpt(doing.code, [doing.line]) : notice("its source was not found, or has changed"),
    );
  }

  private waterfall(side: Side): Child {
    const { state, store } = this.context;
    const { handler } = side;
    const range = parseRange(state.lat);
    const examples = handler.examples.filter(
      ({ seconds }) => !range || (range[0] <= binOf(seconds) && binOf(seconds) <= range[1]),
    );
    const aim = state.lat === "slow" || range ? Number.MAX_SAFE_INTEGER : handler.p50;
    const distance = ({ seconds }: Waterfall): number => Math.abs(Math.log(seconds / aim));
    const example = (state.ex !== "" && examples[Number(state.ex)]) || examples.toSorted((a, b) => distance(a) - distance(b))[0];
    if (!example) return false;
    const at = examples.indexOf(example);
    const step = (id: string, text: string, to: number): HTMLElement =>
      button({ id, disabled: !examples[to] }, () => store.go({ ex: String(to) }), text);
    const rows = example.steps.flatMap(({ doing, behind, start, seconds, goroutine }, i) => {
      const row = (kind: string, what: Doing, isBehind: boolean): HTMLElement => {
        const bar = styled(tinted(h("i"), what.cause), {
          left: `${(100 * start) / example.seconds}%`,
          width: `${(100 * seconds) / example.seconds}%`,
        });
        const owner = !isBehind && goroutine !== undefined && h("span", { class: "tag" }, `goroutine ${goroutine}`);
        return h(
          "div",
          { class: classes({ step: true, behind: isBehind }) },
          h("div", {}, owner, this.label(`${kind}-${i}`, what, isBehind)),
          h("div", { class: "track" }, bar),
          h("span", { class: "number" }, isBehind ? "" : time(seconds)),
        );
      };
      return [row("step", doingOf(side, doing), false), behind >= 0 && row("holder", doingOf(side, behind), true)];
    });
    return h(
      "section",
      { class: "card waterfall" },
      h(
        "div",
        { class: "heading" },
        h("h2", {}, `One request of ${time(example.seconds)}`),
        h("span", { class: "faint" }, "Steps of less than 0.5% are left out."),
        h("div", { class: "segments" }, step("quicker", "Quicker", at - 1), step("slower", "Slower", at + 1)),
      ),
      ...rows,
    );
  }
}

function headings(first: string, ...others: string[]): HTMLElement {
  return h("tr", {}, h("th", { class: "label" }, first), ...others.map((text) => h("th", {}, text)));
}

function doingOf({ traced }: Side, index: number): Doing {
  const doing = traced.doings[index];
  if (!doing) throw new Error(`there is no doing ${index}`);
  return doing;
}

function parseRange(text: string): BinRange | undefined {
  const found = /^(-?\d+)_(-?\d+)$/.exec(text);
  return found ? [Number(found[1]), Number(found[2])] : undefined;
}

/** select takes the mean of the bins in a range. A part waits behind what it does in the bin where it is largest. */
function select(traced: Traced, handler: Handler, lat: string): Side {
  if (lat === "typical" || lat === "slow") return { traced, handler, parts: handler[lat] };
  const [from, to] = parseRange(lat) ?? [-Infinity, Infinity];
  const bins = handler.bins.filter(({ index }) => from <= index && index <= to);
  const count = bins.reduce((sum, bin) => sum + bin.count, 0);
  const weighed = bins.flatMap((bin) => bin.parts.map((part) => ({ ...part, seconds: (part.seconds * bin.count) / count })));
  const bySize = (a: Part, b: Part): number => b.seconds - a.seconds;
  const sums = new Map<number, Part>();
  for (const part of weighed.toSorted(bySize)) {
    const sum = sums.get(part.doing) ?? { ...part, seconds: 0 };
    sums.set(part.doing, { ...sum, seconds: sum.seconds + part.seconds });
  }
  return { traced, handler, count, parts: [...sums.values()].toSorted(bySize) };
}

function describeSelection(lat: string, side: Side): string {
  const range = parseRange(lat);
  if (range) return `${count(side.count ?? 0, "request")} from ${time(lowerEdge(range[0]))} to ${time(lowerEdge(range[1] + 1))}`;
  if (lat === "typical") return "The requests around the median";
  if (lat === "slow") return "The requests from the 99th percentile on";
  return `All ${count(side.handler.count, "request")}. Drag across the bars to select some.`;
}
