import type { View } from "../context";

/** Places takes a view back to where it was scrolled: at a step of the history, or when the user last left its tab. */
export class Places {
  private readonly scrolled = new Set<Element>();
  private readonly byStep = new Map<number, () => void>();
  private readonly byView = new Map<View, { address: string; restore(): void }>();
  private shown: { view: View; step: number; address: string } | undefined;
  private step: number | undefined; // at the last arrival

  constructor(main: HTMLElement) {
    main.addEventListener("scroll", ({ target }) => target instanceof Element && this.scrolled.add(target), { capture: true });
  }

  /** leave is called before the page changes. */
  leave(): void {
    if (!this.shown) return;
    const { view, step, address } = this.shown;
    const offsets = new Map([...this.scrolled].map((element) => [element, { top: element.scrollTop, left: element.scrollLeft }]));
    const pan = view.remember?.();
    const restore = (): void => {
      for (const element of this.scrolled) element.scrollTo(offsets.get(element) ?? { top: 0, left: 0 });
      pan?.();
    };
    this.byStep.set(step, restore);
    this.byView.set(view, { address, restore });
    this.shown = undefined;
  }

  /** arrive is called once the view shows the state. */
  arrive(view: View, step: number, address: string): void {
    const last = this.byView.get(view);
    if (step !== this.step) (this.byStep.get(step) ?? (last?.address === address ? last.restore : undefined))?.();
    this.shown = { view, step, address };
    this.step = step;
  }
}
