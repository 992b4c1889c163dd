import type { Name, RowFilter } from "./api";
import type { Context } from "./context";
import type { MenuItem } from "./page/menu";
import { rowFilters, selectedRow, spellRowFilters } from "./rows";
import { type Change, unselected } from "./state";

/** An Action is something to do with a name: from the menu, the selection bar or its key. */
export type Action = Required<MenuItem>;

/** actionsFor lists what can be done with a selection. */
export function actionsFor(context: Context, selection: Change): Action[] {
  const state = { ...context.state, ...selection };
  const filter = (verb: RowFilter["verb"]): Change => ({
    rows: spellRowFilters([...rowFilters(state), { verb, ...selectedRow(state) }]),
    ...(verb !== "focus" && { ...unselected, z: "" }),
  });
  const step = (label: string, key: string, hint: string, change: Change): Action => ({
    label,
    key,
    hint,
    run: () => context.store.go({ ...selection, ...change }),
  });
  const filters = [
    step("Focus", "f", "Keep only the samples that pass through it", filter("focus")),
    step("Ignore", "i", "Drop the samples that pass through it", filter("ignore")),
    step("Hide", "h", "Take it out of every stack, and charge its own cost to its caller", filter("hide")),
  ];
  return [
    ...(context.server ? filters : []),
    ...(state.view === "top" ? [] : [step("Callers and callees", "c", "Show it in Top", { view: "top" })]),
    ...(state.view === "source" ? [] : [step("Source", "s", "Show the cost of each line", { view: "source" })]),
    // Without a secure origin there is no clipboard.
    ...(isSecureContext
      ? [
          {
            label: "Copy name",
            key: "y",
            hint: "Copy the full name",
            run: () => navigator.clipboard.writeText(state.sel).catch(() => {}),
          },
        ]
      : []),
  ];
}

/** openMenu offers the actions for a name at a point of the window. */
export function openMenu(context: Context, name: Name, x: number, y: number): void {
  context.tooltip.hide();
  context.menu.open(name.short, actionsFor(context, context.selecting(name)), x, y);
}

/** withMenu gives an element the menu of a name, for the right button and for the menu key. */
export function withMenu<E extends HTMLElement | SVGElement>(context: Context, name: Name, element: E): E {
  const target: GlobalEventHandlers = element;
  target.addEventListener("contextmenu", (event) => {
    event.preventDefault();
    openMenu(context, name, event.clientX, event.clientY);
  });
  return element;
}
