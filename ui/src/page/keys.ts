import { actionsFor } from "../actions";
import type { Context } from "../context";
import { unselected } from "../state";
import type { Controls } from "./controls";
import type { Help } from "./help";
import type { Tab } from "./tabs";

/** listenForKeys handles those that work in every view. */
export function listenForKeys(
  context: Context,
  parts: { tabs: Tab[]; help: Help; controls: Controls },
  signal: AbortSignal,
): void {
  const { store } = context;
  const actionFor = (key: string): (() => void) | undefined => {
    const tab = parts.tabs[Number(key) - 1];
    const { profiles } = context.session;
    if (tab) return () => store.go({ view: tab.id });
    switch (key) {
      case "/":
        return () => parts.controls.search.focus();
      case "n":
      case "N":
        return () => parts.controls.search.step(key === "n" ? 1 : -1);
      case "?":
        return () => parts.help.open("keys");
      case "F":
        return () => parts.controls.filters.open();
      case "p":
        return () => store.go({ p: profiles[(profiles.indexOf(context.profile) + 1) % profiles.length]?.kind, si: "", z: "" });
      case "Escape":
        return () => store.go(store.state.q ? { q: "" } : unselected);
      default:
        return store.state.sel ? actionsFor(context, {}).find((action) => action.key === key)?.run : undefined;
    }
  };
  const listener = (event: KeyboardEvent): void => {
    const isTaken = event.target instanceof Element && event.target.closest("input, select, dialog, [popover]");
    const action = !isTaken && !event.ctrlKey && !event.altKey && !event.metaKey && actionFor(event.key);
    if (!action) return;
    event.preventDefault();
    action();
  };
  document.addEventListener("keydown", listener, { signal });
}
