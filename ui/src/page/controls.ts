import type { Context } from "../context";
import { type Child, type Choice, h, rebuild, segments, select } from "../dom";
import { capitalised, scaleNames, typeName } from "../format";
import { Filters } from "./filters";
import { LabelPanel } from "./labels";
import type { SearchBox } from "./search";

/** Controls chooses the data that all views share: the profile, its sample type and scale, the filters and the search. */
export class Controls {
  readonly element: HTMLElement;
  readonly filters: Filters;
  private readonly labels: LabelPanel;
  private readonly choices = h("div", { class: "choices" });

  constructor(
    private readonly context: Context,
    readonly search: SearchBox,
  ) {
    this.filters = new Filters(context);
    this.labels = new LabelPanel(context);
    this.element = h("div", { class: "controls" }, this.choices, search.element, this.filters.element, this.labels.element);
  }

  update(): void {
    const { state, session, server, profile } = this.context;
    // Findings are of all the profiles, unless they are compared. Goroutines have only the one.
    const isFindings = state.view === "findings";
    const choosesProfile = state.view !== "goroutines" && (!isFindings || (session.before && server));
    this.element.hidden = (isFindings && !choosesProfile) || state.view === "requests";
    this.search.element.hidden = isFindings;
    rebuild(
      this.choices,
      ...(choosesProfile ? this.profileChoices() : []),
      server && !isFindings && this.filters.opener(),
      server && !isFindings && profile.hasLabels && (choosesProfile || profile.isGoroutines) && this.labels.opener(),
      ...(isFindings ? [] : this.filters.chips()),
    );
    this.labels.update();
  }

  private profileChoices(): Child[] {
    const { store, session, profile, sampleType, server } = this.context;
    const kinds = session.profiles.map(({ kind }): Choice => [kind, kind === "cpu" ? "CPU" : capitalised(kind)]);
    const types = profile.types.map(
      ({ index, name, isWall }): Choice => [
        index,
        typeName(name, isWall) === name ? name : `${typeName(name, isWall)} (${name})`,
      ],
    );
    const scales = sampleType.scales.map((scale): Choice => [scale, scaleNames[scale]]);
    return [
      kinds.length > 1 && segments("profile", "Profile", kinds, profile.kind, (p) => store.go({ p, si: "", z: "" })),
      types.length > 1 && select("type", "Show", types, sampleType.index, (si) => store.go({ si })),
      server &&
        scales.length > 1 &&
        select("scale", session.before ? "Compare" : "Scale", scales, this.context.params().scale ?? "", (scale) =>
          store.go({ scale }),
        ),
    ];
  }
}
