import { button, h, place } from "../dom";

/** A Panel drops down from a button, and closes on Escape or a click elsewhere. */
export abstract class Panel {
  readonly element: HTMLElement;

  constructor(
    private readonly id: string,
    private readonly label: string,
  ) {
    this.element = h("div", { class: "panel", id: `${id}-panel`, popover: "auto", role: "dialog", "aria-label": label });
  }

  opener(): HTMLElement {
    return button({ id: this.id, "aria-haspopup": "dialog" }, () => this.open(), `${this.label} ▾`);
  }

  open(): void {
    const anchor = document.getElementById(this.id)?.getBoundingClientRect();
    if (!anchor) return;
    this.element.showPopover();
    this.fill();
    place(this.element, anchor.left, anchor.bottom + 4);
  }

  protected get isOpen(): boolean {
    return this.element.matches(":popover-open");
  }

  protected abstract fill(): void;
}
