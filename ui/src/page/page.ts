import { Refusal } from "../api";
import { type Context, groupsFunctions, type View } from "../context";
import { button, h, replace } from "../dom";
import { parseState, pick, sharedKeys, unselected } from "../state";
import { notice } from "../widgets";
import { Controls } from "./controls";
import { acceptDrops } from "./drop";
import { Header } from "./header";
import { Help } from "./help";
import { listenForKeys } from "./keys";
import { Places } from "./places";
import { SearchBox } from "./search";
import { SelectionBar } from "./selection";
import { Summary } from "./summary";
import { type Tab, tabsOf } from "./tabs";
import { TimelineBar } from "./timeline";

/** Page is the frame around the views: a column of bars, with the view between them. */
export class Page {
  readonly element: HTMLElement;
  private readonly tabs: Tab[];
  private readonly views = new Map<Tab, View>();
  private readonly bars: { update(): void }[];
  private readonly summary: Summary;
  private readonly main = h("main");
  private readonly places = new Places(this.main);
  private readonly search: SearchBox;
  private readonly problem = h("div", { class: "problem", hidden: true });
  private readonly lifetime = new AbortController();
  private showing = new AbortController();
  private shown: Promise<View | undefined> | undefined;

  constructor(private readonly context: Context) {
    const { signal } = this.lifetime;
    this.tabs = tabsOf(context.session);
    const help = new Help(context);
    const drop = acceptDrops(context, signal);
    const header = new Header(context, this.tabs, help, drop);
    this.search = new SearchBox(context, async () => this.shown);
    const controls = new Controls(context, this.search);
    const selection = new SelectionBar(context);
    this.summary = new Summary(context, help);
    const timeline = context.session.after.range && new TimelineBar(context);
    this.bars = [header, controls, selection, ...(timeline ? [timeline] : [])];
    this.element = h(
      "div",
      { class: "page" },
      header.element,
      timeline?.element,
      controls.element,
      this.summary.element,
      h("div", { class: "stage" }, this.main, this.problem),
      selection.element,
      ...[help.element, drop?.element, context.menu.element, context.tooltip.element],
    );
    listenForKeys(context, { tabs: this.tabs, help, controls }, signal);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.show(), { signal });
  }

  close(): void {
    this.lifetime.abort();
    this.showing.abort();
  }

  async show(): Promise<void> {
    this.shown = this.update();
    await this.shown;
  }

  /** update returns the view if it has come to show the state. */
  private async update(): Promise<View | undefined> {
    const { context, main } = this;
    this.places.leave();
    this.showing.abort();
    this.showing = new AbortController();
    const { signal } = this.showing;

    const tab = this.currentTab();
    if (!context.server) this.keepToReport();
    const view = this.views.get(tab) ?? tab.create(context);
    this.views.set(tab, view);
    const isNew = view.element.parentNode !== main;
    if (isNew) {
      context.tooltip.hide();
      replace(main, view.element);
    }
    document.title = `${context.session.after.name} · ${tab.label} · hotpath`;
    document.documentElement.dataset.theme = context.isDark ? "dark" : "light";
    for (const bar of this.bars) bar.update();
    this.search.update(view);

    main.ariaBusy = "true";
    main.classList.toggle("stale", isNew);
    try {
      const shown = await view.update(signal);
      this.summary.update(shown);
      view.reveal?.(isNew); // only now, as the summary takes room from it
      this.places.arrive(view, context.store.step, context.store.address({}));
      this.problem.hidden = true;
    } catch (error) {
      if (signal.aborted) return undefined;
      if (!(error instanceof Refusal)) throw error;
      this.summary.update({});
      this.problem.hidden = false;
      replace(this.problem, notice(error.message, history.length > 1 && button({}, () => history.back(), "Go back")));
    }
    main.ariaBusy = "false";
    main.classList.remove("stale");
    main.inert = !this.problem.hidden;
    if (isNew || document.activeElement === document.body) view.focus();
    return this.problem.hidden ? view : undefined;
  }

  /** keepToReport undoes what an address asks for and a file cannot give. Its chips must name the filters that it was made with. */
  private keepToReport(): void {
    const { context } = this;
    const { view, g } = context.state;
    const start = parseState(context.session.start);
    const lacksGranularity = (view === "flame" || view === "graph") && !context.offers(view, { g });
    const fixed = sharedKeys.filter((key) => key !== "p" && key !== "si");
    context.store.correct({
      ...pick(start, fixed),
      ...(lacksGranularity && { g: start.g, ...(groupsFunctions(g) && unselected) }),
    });
  }

  /** currentTab opens a recording with its findings, a trace with its requests, and a dump with its goroutines. */
  private currentTab(): Tab {
    const { store, session, profile } = this.context;
    const usual = session.isRecording
      ? "findings"
      : session.hasTrace
        ? "requests"
        : profile.isGoroutines
          ? "goroutines"
          : "flame";
    const [tab] = [store.state.view, usual].flatMap((id) => this.tabs.filter((tab) => tab.id === id));
    if (!tab) throw new Error(`there is no tab ${usual}`);
    if (tab.id !== store.state.view) store.correct({ view: tab.id });
    return tab;
  }
}
