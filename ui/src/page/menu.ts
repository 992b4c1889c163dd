import { button, h, onKeys, place, replace } from "../dom";

export interface MenuItem {
  label: string;
  key?: string;
  hint?: string;
  run(): void;
}

export class Menu {
  // An automatic popover would close again when the right button is let go.
  readonly element = h("div", { class: "menu", role: "menu", popover: "manual" });
  private items: MenuItem[] = [];
  private opener: Element | null = null;

  constructor() {
    const { element } = this;
    const move = (by: number) => (): void => {
      const buttons = [...element.querySelectorAll("button")];
      buttons.at((buttons.findIndex((item) => item.matches(":focus")) + by) % buttons.length)?.focus();
    };
    onKeys(element, { ArrowDown: move(1), ArrowUp: move(-1), Escape: () => this.close() });
    element.addEventListener("keydown", (event) => {
      const item = this.items.find(({ key }) => key === event.key);
      event.stopPropagation();
      if (item) this.choose(item);
    });
    element.addEventListener("mousedown", (event) => event.preventDefault()); // Safari would take the focus away
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("focusout", ({ relatedTarget }) => {
      if (!(relatedTarget instanceof Node && element.contains(relatedTarget))) element.togglePopover(false);
    });
  }

  open(title: string, items: MenuItem[], x: number, y: number): void {
    this.items = items;
    this.opener = document.activeElement;
    const entry = (item: MenuItem): HTMLElement =>
      button({ role: "menuitem", title: item.hint }, () => this.choose(item), item.label, item.key && h("kbd", {}, item.key));
    replace(this.element, h("div", { class: "name faint" }, title), ...items.map(entry));
    this.element.togglePopover(true);
    place(this.element, x, y);
    this.element.querySelector("button")?.focus();
  }

  private choose(item: MenuItem): void {
    this.close();
    item.run();
  }

  private close(): void {
    const { opener } = this;
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    if (opener instanceof HTMLElement || opener instanceof SVGElement) opener.focus({ preventScroll: true });
  }
}
