import type { Name } from "./api";
import type { Context } from "./context";
import type { MenuItem } from "./page/menu";
import { patternFor } from "./pattern";
import type { Change } from "./state";

/** An Action is something to do with a name: from the menu, the selection bar or its key. */
export type Action = Required<MenuItem>;

/** actionsFor lists what can be done with a selection. */
export function actionsFor(context: Context, selection: Change): Action[] {
  const state = { ...context.state, ...selection };
  const pattern = patternFor(state.sel, state.g);
  const also = (filter: string): string =>
    filter.split("|").includes(pattern) ? filter : filter ? `${filter}|${pattern}` : pattern;
  const step = (label: string, key: string, hint: string, change: Change): Action => ({
    label,
    key,
    hint,
    run: () => context.store.go({ ...selection, ...change }),
  });
  const unselect = { sel: "", line: "", z: "" };
  const filters = [
    step("Focus", "f", "Keep only the samples that pass through it", { f: pattern }),
    step("Ignore", "i", "Drop the samples that pass through it", { i: also(state.i), ...unselect }),
    step("Hide", "h", "Take it out of every stack, and charge its own cost to its caller", { h: also(state.h), ...unselect }),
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
