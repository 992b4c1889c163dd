import { encode } from "../api";
import type { Context } from "../context";
import { button, h, rebuild } from "../dom";
import { link } from "../widgets";
import type { Drop } from "./drop";
import type { Help } from "./help";
import type { MenuItem } from "./menu";
import type { Tab } from "./tabs";

export class Header {
  readonly element = h("header");

  constructor(
    private readonly context: Context,
    private readonly tabs: Tab[],
    private readonly help: Help,
    private readonly drop: Drop | undefined,
  ) {}

  update(): void {
    const { context, drop } = this;
    const { after, before } = context.session;
    const tab = ({ id, label }: Tab, i: number): HTMLElement =>
      link(
        context,
        () => ({ view: id }),
        { id: `tab-${id}`, "aria-current": id === context.state.view && "page", title: `Key: ${i + 1}` },
        label,
      );
    const otherTheme = context.isDark ? "light" : "dark";
    rebuild(
      this.element,
      h("span", { class: "brand" }, "hotpath"),
      h("nav", { "aria-label": "Views" }, ...this.tabs.map(tab)),
      button(
        { id: "about", class: "document", title: "About this data" },
        () => this.help.open("data"),
        before ? `${before.name} → ${after.name}` : after.name,
      ),
      drop && button({ id: "open", class: "quiet" }, (event) => this.offer(event, "Open", drop.choices()), "Open"),
      drop &&
        button(
          { id: "save", class: "quiet" },
          (event) => this.offer(event, "Save, with the present filters", this.downloads()),
          "Save",
        ),
      button(
        { id: "theme", class: "quiet", title: `Switch to the ${otherTheme} theme`, "aria-label": `${otherTheme} theme` },
        () => context.store.amend({ theme: otherTheme }),
        "◐",
      ),
      button(
        { id: "help", class: "quiet", title: "What the numbers mean, and the keys (?)" },
        () => this.help.open("terms"),
        "Help",
      ),
    );
  }

  private offer(event: MouseEvent, title: string, items: MenuItem[]): void {
    if (!(event.currentTarget instanceof Element)) return;
    const { left, bottom } = event.currentTarget.getBoundingClientRect();
    this.context.menu.open(title, items, left, bottom + 4);
  }

  private downloads(): MenuItem[] {
    const download = (label: string, path: string): MenuItem => ({
      label,
      run: () => h("a", { href: `${path}?${encode(this.context.params())}`, download: path }).click(),
    });
    return [download("A report in one HTML file", "report.html"), download("The profile, for any pprof tool", "profile.pb.gz")];
  }
}
