import type { Measure } from "../api";
import type { Context, Shown } from "../context";
import { button, type Child, h, rebuild } from "../dom";
import { capitalised, count, nanoseconds, percent, quantity, scaleNames, sentence, signed, typeName } from "../format";
import { describe } from "../widgets";
import type { Help } from "./help";

/** Summary says what the numbers of the view add up to, and what is doubtful about them. */
export class Summary {
  readonly element = h("div", { class: "summary" });
  private showsAll = false;

  constructor(
    private readonly context: Context,
    private readonly help: Help,
  ) {}

  update(shown: Shown): void {
    const { session, server } = this.context;
    const { view } = this.context.state;
    const profiles =
      view === "findings"
        ? session.profiles.slice(0, 1)
        : view === "goroutines" || view === "requests"
          ? []
          : [this.context.profile];
    const warnings = [
      ...new Set(
        [
          shown.warnings,
          shown.measure?.warnings,
          this.unequalRuns(shown.measure),
          ...profiles.map((p) => p.warnings),
          session.warnings,
        ].flatMap((list) => list ?? []),
      ),
    ];
    const visible = this.showsAll ? warnings : warnings.slice(0, 2);
    const flip = (): void => {
      this.showsAll = !this.showsAll;
      this.update(shown);
    };
    const more =
      warnings.length > 2 &&
      button({ id: "warnings", class: "plain" }, flip, this.showsAll ? "Fewer" : `${count(warnings.length - 2, "more warning")}`);
    const facts = [
      ...(shown.measure ? this.facts(shown.measure, shown) : []),
      !server &&
        button({ id: "left-out", class: "plain aside" }, () => this.help.open("data"), "Offline report: what it leaves out"),
    ].filter(Boolean);
    rebuild(
      this.element,
      facts.length > 0 && h("div", { class: "facts", role: "status" }, ...facts),
      warnings.length > 0 &&
        h(
          "ul",
          { class: "warnings" },
          ...visible.map((text, i) => h("li", {}, sentence(text), i === visible.length - 1 && more)),
        ),
    );
  }

  private facts(measure: Measure, { matched }: Shown): Child[] {
    const fact = (id: string, label: string, ...value: Child[]): HTMLElement =>
      h("span", { id }, label, " ", h("b", {}, ...value));
    const { whole, kept, change, mode, scale, unit } = measure;
    const name = (mode === "difference" ? "net change in " : "") + typeName(measure.type, measure.isWall);
    const title = `${capitalised(name)}${scale === "none" && mode !== "comparison" ? "" : ` ${scaleNames[scale]}`}:`;
    const isFiltered =
      Math.abs(kept.value - whole.value) + Math.abs((kept.before ?? 0) - (whole.before ?? 0)) > 1e-7 * Math.abs(whole.value);
    const { seconds } = this.context.profile;
    const duration = (value = 0): string => quantity(value * 1e9, nanoseconds);
    const isCPU =
      measure.type === "cpu" && !measure.isWall && scale === "none" && mode === "single" && !this.context.state.divide;
    return [
      mode === "comparison"
        ? fact("total", title, ...describe(whole, measure))
        : fact(
            "total",
            title,
            mode === "difference" ? signed(quantity(whole.value, unit), whole.value) : quantity(whole.value, unit),
          ),
      measure.isWall && h("span", {}, "of all goroutines or threads, running or waiting"),
      change && fact("growth", "Growth", signed(quantity(change.growth, unit), change.growth)),
      change && fact("shrinkage", "Shrinkage", signed(quantity(change.shrinkage, unit), change.shrinkage)),
      mode === "difference" &&
        h("span", {}, `percentages are of ${quantity(measure.total.value, unit)}, all that grew or shrank`),
      seconds.value > 0 &&
        (mode === "comparison"
          ? !!seconds.before && h("span", {}, `profiled for ${duration(seconds.before)} and ${duration(seconds.value)}`)
          : h(
              "span",
              {},
              `profiled for ${duration(seconds.value)}`,
              isCPU && `, ${count((whole.value * unit.size) / 1e9 / seconds.value, "core")} busy`,
            )),
      isFiltered &&
        fact("kept", "Filters keep", ...describe(kept, { ...measure, total: mode === "single" ? whole : measure.total })),
      matched && fact("matched", `Search matches${matched.atLeast ? " at least" : ""}`, ...describe(matched, measure)),
    ];
  }

  /** unequalRuns warns where the lengths of two runs would pass for a change. */
  private unequalRuns(measure: Measure | undefined): string[] {
    const { value, before = 0 } = this.context.profile.seconds;
    const { scales } = this.context.sampleType;
    if (measure?.scale !== "none" || scales[0] === "none" || !before || Math.abs(value / before - 1) < 0.05) return [];
    return [
      `the second run is ${percent(value, before, 0)} as long as the first, and the costs are not scaled; Compare can divide them by that`,
    ];
  }
}
