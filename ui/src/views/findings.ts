import type { Amount, Benchmark, Explanation, Finding, Findings, Measure } from "../api";
import type { Context, Shown, View } from "../context";
import { type Child, classes, h, meter, replace, styled } from "../dom";
import { bytes, count, nanoseconds, number, percent, quantity, relativeChange, scaleNames, typeName } from "../format";
import { type Change, filterKeys } from "../state";
import { code, describe, link, notice } from "../widgets";

const causeHues: Record<string, number> = {
  compute: 215,
  alloc: 22,
  gc: 350,
  copy: 48,
  map: 160,
  string: 275,
  format: 315,
  regexp: 95,
  reflect: 245,
  encoding: 185,
  scheduler: 70,
  syscall: 198,
  lock: 0,
  channel: 130,
};

function tinted<E extends HTMLElement>(element: E, cause: string): E {
  return styled(element, { "--hue": String(causeHues[cause] ?? 215) });
}

export class FindingsView implements View {
  readonly element = h("div", { class: "view findings", tabindex: -1 });
  private findings: Findings | undefined;

  constructor(private readonly context: Context) {}

  focus(): void {
    this.element.focus();
  }

  async update(signal: AbortSignal): Promise<Shown> {
    const { context } = this;
    if (!this.findings) replace(this.element, h("div", { class: "notice waiting" }, "Reading the profiles and the source…"));
    const findings = await context.ask("findings", {}, signal);
    const { after, before, measure } = findings;
    if (findings !== this.findings) replace(this.element, h("div", { class: "paper" }, ...this.sections(findings)));
    this.findings = findings;
    const isFiltered = filterKeys.some((key) => context.state[key] !== "");
    const ofBase = (before?.warnings ?? [])
      .filter((text) => !after.warnings?.includes(text))
      .map((text) => `in the base: ${text}`);
    return {
      measure,
      warnings: [
        ...(after.warnings ?? []),
        ...ofBase,
        ...(isFiltered ? ["findings are of all the data; the filters apply to the other views"] : []),
      ],
    };
  }

  private sections({ after, before, measure }: Findings): Child[] {
    const isSame = (a: Finding, b: Finding): boolean => a.function === b.function && (a.rule || a.cause) === (b.rule || b.cause);
    const gone = before?.findings.filter((old) => !after.findings.some((finding) => isSame(finding, old))) ?? [];
    const card = (finding: Finding, i: number): HTMLElement =>
      this.card(finding, i + 1, measure, before && !before.findings.some((old) => isSame(finding, old)));
    return [
      h(
        "div",
        { class: "overview" },
        !!after.summary.causes && causes(after, before),
        benchmarks(after.benchmarks, before?.benchmarks),
      ),
      ...(after.remarks ?? []).map(({ rule, why, advice }) =>
        h("section", { class: "card" }, h("span", { class: "tag" }, rule), ` ${why} ${advice}`),
      ),
      after.findings.length === 0 && notice("no line of your code has a cost that could be measured"),
      ...after.findings.map(card),
      after.count > after.findings.length &&
        h("p", { class: "faint" }, `And ${count(after.count - after.findings.length, "smaller finding")}.`),
      gone.length > 0 &&
        h(
          "section",
          { class: "card gone" },
          h("h2", {}, "No longer among the findings"),
          h("ul", {}, ...gone.map((finding) => goneItem(finding, measure))),
        ),
    ];
  }

  private card(finding: Finding, rank: number, measure: Measure | undefined, isNew: boolean | undefined): HTMLElement {
    const { context } = this;
    const shares = finding.shares.filter(({ share }, i) => share >= 0.005 || i === 0);
    const leading = shares.toSorted((a, b) => b.share - a.share)[0];
    const name = { id: finding.function, short: finding.short };
    const into =
      (view: string, share = leading, line?: number) =>
      (): Change => ({
        view,
        z: "",
        ...context.selectingFunction({ ...name, line }),
        ...(share && { p: share.profile, si: share.type }),
      });
    const lines = finding.code ?? [];
    return h(
      "section",
      { class: "card finding" },
      h(
        "div",
        { class: "title" },
        h("span", { class: "rank" }, String(rank)),
        h("h2", { class: "name", title: finding.function }, finding.short),
        link(context, into("source", leading, finding.line), { class: "place", title: finding.file }, placeOf(finding)),
        isNew && h("span", { class: "tag more" }, "new"),
        finding.rule !== "" && h("span", { class: "tag" }, finding.rule),
        tinted(h("span", { class: "cause" }, finding.cause), finding.cause),
      ),
      h(
        "div",
        { class: "body" },
        h(
          "div",
          { class: "story" },
          lines.length > 0 &&
            h(
              "div",
              { class: "excerpt" },
              ...lines.map((line) =>
                h(
                  "div",
                  { class: classes({ fault: finding.marked.includes(line.number) }) },
                  h("span", { class: "line" }, String(line.number)),
                  code(line),
                ),
              ),
            ),
          h("p", {}, finding.why),
          finding.advice !== "" && h("p", { class: "advice" }, finding.advice),
          measure && finding.cost && h("p", { class: "number" }, functionCost(measure), ...describe(finding.cost, measure)),
        ),
        h(
          "div",
          { class: "shares" },
          finding.goroutines !== undefined &&
            link(context, into("goroutines"), {}, h("b", {}, number(finding.goroutines)), " goroutines"),
          ...shares.map((share) =>
            meter(
              link(
                context,
                into("flame", share),
                { title: "Show in the flame graph" },
                h("b", {}, wholePercent(share.share)),
                ` of ${share.of}`,
              ),
              share.share,
            ),
          ),
          h(
            "div",
            { class: "links" },
            link(context, into("source", leading, finding.line), {}, "Source"),
            link(context, into("flame"), {}, "Flame graph"),
            link(context, into("top"), {}, "Callers"),
          ),
        ),
      ),
    );
  }
}

function wholePercent(share: number): string {
  return percent(share, 1, share < 0.1 ? 1 : 0);
}

function placeOf({ file, line }: Finding): string {
  return file.split("/").slice(-2).join("/") + (line > 0 ? `:${line}` : "");
}

function functionCost({ type, scale }: Measure): HTMLElement {
  return h("span", { class: "faint" }, `The function's ${typeName(type)} ${scaleNames[scale]}: `);
}

function goneItem(finding: Finding, measure: Measure | undefined): HTMLElement {
  return h(
    "li",
    {},
    tinted(h("span", { class: "cause" }, finding.rule || finding.cause), finding.cause),
    h("span", { class: "name", title: finding.function }, finding.short),
    h("span", { class: "faint" }, placeOf(finding)),
    measure &&
      finding.cost &&
      h("span", { class: "number aside", title: functionCost(measure).textContent }, ...describe(finding.cost, measure)),
  );
}

function causes(after: Explanation, before: Explanation | undefined): HTMLElement {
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
  const remarks = [
    own.length > 0 && `Your code: ${own.slice(0, 4).join(", ")}${own.length > 4 ? ` and ${own.length - 4} more` : ""}.`,
    summary.outside_own_code >= 0.02 && `${wholePercent(summary.outside_own_code)} is outside it.`,
    summary.in_tests >= 0.02 && `${wholePercent(summary.in_tests)} is in test code.`,
    (after.benchmarks?.length ?? 0) > 1 &&
      "Each benchmark weighs the same here, so these shares differ from those of the other views.",
  ];
  return h(
    "section",
    { class: "card causes" },
    h("h2", {}, `${summary.of.charAt(0).toUpperCase()}${summary.of.slice(1)} by cause`),
    ...sides.map(bar),
    h("div", { class: "legend" }, ...names.filter((name) => sides.some((side) => shareOf(side, name) >= 0.01)).map(key)),
    h("p", { class: "faint" }, remarks.filter(Boolean).join(" ")),
  );
}

function benchmarks(after: Benchmark[] | undefined, before: Benchmark[] | undefined): Child {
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
