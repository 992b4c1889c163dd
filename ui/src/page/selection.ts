import { actionsFor } from "../actions";
import type { Context } from "../context";
import { button, h, rebuild } from "../dom";
import { selectedRow } from "../rows";
import { unselected } from "../state";
import { abridged } from "../widgets";

/** SelectionBar shows what is selected in all views, and what can be done with it. */
export class SelectionBar {
  readonly element = h("footer", { "aria-label": "Selection" });

  constructor(private readonly context: Context) {}

  update(): void {
    const { context } = this;
    const { sel, view } = context.state;
    this.element.hidden = view === "findings";
    if (sel === "") {
      rebuild(
        this.element,
        h("span", { class: "faint" }, "Select a function to follow it through the views. Right-click one for its menu."),
      );
      return;
    }
    const actions = actionsFor(context, {}).map(({ label, key, hint, run }) =>
      button({ id: `action-${key}`, class: "quiet", title: hint }, run, label, h("kbd", {}, key)),
    );
    const clear = { id: "unselect", class: "quiet", "aria-label": "Clear the selection" };
    rebuild(
      this.element,
      abridged({ id: "selected", title: sel }, selectedRow(context.state).label),
      h(
        "div",
        {},
        ...actions,
        button(clear, () => context.store.go(unselected), "×"),
      ),
    );
  }
}
