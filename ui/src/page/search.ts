import type { Context, View } from "../context";
import { button, h, onKeys } from "../dom";

/** SearchBox holds the search, and steps through its matches in the views that can. */
export class SearchBox {
  readonly element: HTMLElement;
  private readonly input = h("input", {
    id: "search",
    type: "search",
    placeholder: "Search names  ( / )",
    "aria-label": "Search names",
    spellcheck: "false",
    autocomplete: "off",
  });
  private readonly position = h("span", { id: "match", class: "faint number", role: "status" });
  private readonly stepper: HTMLElement;
  private steps = Promise.resolve();

  /** shown returns the present view once it shows the state. */
  constructor(
    private readonly context: Context,
    private readonly shown: () => Promise<View | undefined>,
  ) {
    const { input } = this;
    const { store } = context;
    const arrow = (id: string, title: string, by: number, text: string): HTMLElement =>
      button({ id, title, "aria-label": title }, () => this.step(by), text);
    this.stepper = h(
      "div",
      { class: "segments" },
      arrow("previous-match", "Previous match (Shift+Enter)", -1, "‹"),
      arrow("next-match", "Next match (Enter)", 1, "›"),
    );
    this.element = h("div", { class: "search" }, this.position, this.stepper, input);
    input.addEventListener("input", () => {
      // Outer spaces come with a paste, and stay out of the state.
      const change = { q: input.value.trim() };
      if (context.state.q === "") store.go(change);
      else store.amend(change);
    });
    const leave = (): void => {
      input.blur();
      store.amend({});
    };
    onKeys(input, {
      Enter: ({ shiftKey }) => (this.stepper.hidden ? leave() : this.step(shiftKey ? -1 : 1)),
      ArrowDown: leave,
      Escape: () => {
        input.value = "";
        store.go({ q: "" });
        leave();
      },
    });
  }

  focus(): void {
    this.input.focus();
    this.input.select();
  }

  /** step waits for the steps before it, so that each press counts. */
  step(by: number): void {
    this.steps = this.steps.then(async () => {
      const view = await this.shown();
      if (this.context.state.q !== "") this.position.textContent = (await view?.step?.(by).catch(() => "")) ?? "";
    });
  }

  update(view: View): void {
    const { q } = this.context.state;
    if (this.input.value.trim() !== q) this.input.value = q;
    this.stepper.hidden = q === "" || !view.step;
    this.position.textContent = "";
  }
}

/** nextIndex goes round a list. From none (−1), it starts at either end. */
export function nextIndex(from: number, by: number, length: number): number {
  return (Math.max(from, by < 0 ? 0 : -1) + by + length) % length;
}
