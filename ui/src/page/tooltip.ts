import { type Child, h, place, replace } from "../dom";

export type Fact = [label: string, ...value: Child[]];

export class Tooltip {
  readonly element = h("div", { class: "tooltip", role: "tooltip", hidden: true });

  show(x: number, y: number, title: string, subtitle: string, facts: Fact[]): void {
    const rows = facts.flatMap(([label, ...value]) => [h("dt", {}, label), h("dd", {}, ...value)]);
    replace(this.element, h("b", {}, title), subtitle !== "" && h("div", { class: "faint" }, subtitle), h("dl", {}, ...rows));
    this.element.hidden = false;
    place(this.element, x, y, 14);
  }

  hide(): void {
    this.element.hidden = true;
  }
}
