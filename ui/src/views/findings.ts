import type { Finding, Findings, Measure } from "../api";
import type { Context, Shown, View } from "../context";
import { type Child, h, meter, replace } from "../dom";
import { count, number, scaleNames, shortPlace, typeName } from "../format";
import { type Change, filterKeys } from "../state";
import { abridged, describe, excerpt, link, notice } from "../widgets";
import { benchmarks, causes, tinted, wholePercent } from "./causes";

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
    const isFiltered = filterKeys.some((key) => context.state[key] !== "") || context.state.rows !== "";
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
    const withOutcome = (outcome: Finding["outcome"]): Finding[] =>
      before?.findings.filter((old) => old.outcome === outcome) ?? [];
    const card = (finding: Finding, i: number): HTMLElement => this.card(finding, i + 1, finding.measure ?? measure);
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
      goneCard("resolved", withOutcome("resolved"), measure, "Resolved"),
      after.findings.length === 0 && notice("no line of your code has a cost that could be measured"),
      ...after.findings.map(card),
      after.count > after.findings.length &&
        h("p", { class: "faint" }, `And ${count(after.count - after.findings.length, "smaller finding")}.`),
      goneCard(
        "unlisted",
        withOutcome("unlisted"),
        measure,
        "No longer listed",
        "Whether these were mended is not known. The list is a ranking, and the source of one side is missing or their cost did not clearly fall.",
      ),
    ];
  }

  private card(finding: Finding, rank: number, measure: Measure | undefined): HTMLElement {
    const { context } = this;
    const shares = finding.shares.filter(({ share }, i) => share >= 0.005 || i === 0);
    const leading = shares.toSorted((a, b) => b.share - a.share)[0];
    const name = { id: finding.function, short: finding.short };
    const into =
      (view: string, share = leading, line?: number) =>
      (): Change => ({
        view,
        ...{ z: "", state: "", wait: "" },
        ...(view === "top" && { g: "" }),
        ...context.selectingFunction({ ...name, line }),
        ...(share && { p: share.profile, si: share.type }),
      });
    const { latency } = finding.share;
    const toRequests = (): Change => ({ view: "requests", part: `${finding.file}:${finding.line}` });
    // What only the trace has is in none of the profiles' views.
    const isInProfiles = latency === undefined || leading !== undefined;
    const toSource = isInProfiles ? into("source", leading, finding.line) : toRequests;
    const lines = finding.code ?? [];
    return h(
      "section",
      { class: "card finding" },
      h(
        "div",
        { class: "title" },
        h("span", { class: "rank" }, String(rank)),
        h("h2", { class: "name", title: finding.function }, abridged({}, finding.short)),
        link(context, toSource, { class: "place", title: finding.file }, shortPlace(finding)),
        finding.outcome === "new" && h("span", { class: "tag more" }, "new"),
        finding.rule !== "" && h("span", { class: "tag" }, finding.rule),
        tinted(h("span", { class: "cause" }, finding.cause), finding.cause),
      ),
      h(
        "div",
        { class: "body" },
        h(
          "div",
          { class: "story" },
          lines.length > 0 && excerpt(lines, finding.marked),
          h("p", {}, finding.why),
          finding.advice !== "" && h("p", { class: "advice" }, finding.advice),
          measure && finding.cost && h("p", { class: "number" }, functionCost(measure), ...describe(finding.cost, measure)),
        ),
        h(
          "div",
          { class: "shares" },
          finding.goroutines !== undefined &&
            link(context, into("goroutines"), {}, h("b", {}, number(finding.goroutines)), " goroutines"),
          latency !== undefined &&
            meter(
              link(context, toRequests, { title: "Show the requests" }, h("b", {}, wholePercent(latency)), " of latency"),
              latency,
            ),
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
            link(context, toSource, {}, "Source"),
            isInProfiles && link(context, into("flame"), {}, "Flame graph"),
            isInProfiles && link(context, into("top"), {}, "Callers"),
          ),
        ),
      ),
    );
  }
}

function functionCost({ type, isWall, scale }: Measure): HTMLElement {
  return h("span", { class: "faint" }, `The function's ${typeName(type, isWall)} ${scaleNames[scale]}: `);
}

function goneCard(outcome: string, findings: Finding[], measure: Measure | undefined, title: string, remark = ""): Child {
  return (
    findings.length > 0 &&
    h(
      "section",
      { class: `card gone ${outcome}` },
      h("h2", {}, title),
      remark !== "" && h("p", { class: "faint" }, remark),
      h("ul", {}, ...findings.map((finding) => goneItem(finding, finding.measure ?? measure))),
    )
  );
}

function goneItem(finding: Finding, measure: Measure | undefined): HTMLElement {
  return h(
    "li",
    {},
    tinted(h("span", { class: "cause" }, finding.rule || finding.cause), finding.cause),
    abridged({ title: finding.function }, finding.short),
    h("span", { class: "faint" }, shortPlace(finding)),
    measure && finding.cost && h("span", { class: "number aside" }, functionCost(measure), ...describe(finding.cost, measure)),
  );
}
