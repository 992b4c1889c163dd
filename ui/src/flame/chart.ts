import { openMenu } from "../actions";
import type { Flame } from "../api";
import type { Context } from "../context";
import { h, onKeys, styled } from "../dom";
import { percent } from "../format";
import type { Fact } from "../page/tooltip";
import { describe, placeOf, titleOf } from "../widgets";
import { leastMatchWidth, paint, rowHeight } from "./paint";
import { arrange, type Box, buildTree, type Frame, follow, labelOf, pathOf, spread } from "./tree";

export interface ChartOptions {
  label: string;
  upward?: boolean;
  activate(frame: Frame): void; // by a click or Enter
  visit?(frame: Frame): void; // by an arrow key
}

export interface Picture {
  flame: Flame;
  zoom: string;
  rootLabel: string;
  hasFlat: boolean; // a frame's own width is its flat cost
}

/** Chart is a flame graph on a canvas. The canvas is only as large as the window onto it. */
export class Chart {
  readonly element: HTMLElement;
  private readonly canvas = h("canvas");
  private readonly sheet = h("div", { class: "sheet" }, this.canvas);
  private readonly speech = h("div", { class: "unseen", "aria-live": "polite" });
  private shown: (Picture & { root: Frame; zoomed: Frame }) | undefined;
  private rows: Box[][] = [];
  private hovered: Frame | undefined;
  private cursor: Frame | undefined;
  private showsCursor = false;
  private request: number | undefined; // of an animation frame

  constructor(
    private readonly context: Context,
    private readonly options: ChartOptions,
  ) {
    this.element = h(
      "div",
      { class: "chart", tabindex: 0, role: "application", "aria-label": options.label },
      this.sheet,
      this.speech,
    );
    new ResizeObserver(() => {
      this.layOut();
      if (options.upward) this.element.scrollTop = this.element.scrollHeight;
      this.draw(); // this comes after the frame's requests
    }).observe(this.element);
    this.element.addEventListener("scroll", () => this.redraw());
    this.listenToPointer();
    const [up, down] = [() => this.moveTo(this.cursor?.parent), () => this.moveDown()];
    onKeys(this.element, {
      ArrowUp: options.upward ? down : up,
      ArrowDown: options.upward ? up : down,
      ArrowLeft: () => this.moveAlong(-1),
      ArrowRight: () => this.moveAlong(1),
      Enter: () => this.cursor && options.activate(this.cursor),
    });
    this.element.addEventListener("blur", () => {
      this.showsCursor = false;
      this.hover(undefined);
      this.redraw();
    });
  }

  get root(): Frame | undefined {
    return this.shown?.root;
  }

  get zoomed(): Frame | undefined {
    return this.shown?.zoomed;
  }

  show(picture: Picture): void {
    const before = this.shown;
    const root = before?.flame === picture.flame ? before.root : buildTree(picture.flame);
    const zoomed = follow(root, picture.zoom);
    const hasMoved = !before || pathOf(before.zoomed) !== pathOf(zoomed);
    this.shown = { ...picture, root, zoomed };
    if (hasMoved) this.cursor = zoomed;
    if (hasMoved || root !== before.root) this.hover(undefined);
    this.layOut();
    if (this.options.upward && root !== before?.root) this.element.scrollTop = this.element.scrollHeight;
    else if (hasMoved) this.reveal(zoomed.depth, 0.5);
  }

  /** bring scrolls to the widest frame of a kind, unless one is in sight. */
  bring(isWanted: (box: Box) => boolean | undefined): void {
    this.layOut();
    const boxes = this.rows.flat().filter(isWanted);
    const isInSight = ({ frame }: Box): boolean =>
      this.top(frame.depth) >= 0 && this.top(frame.depth) <= this.element.clientHeight - rowHeight;
    const widest = boxes.toSorted((a, b) => b.width - a.width)[0];
    if (widest && !boxes.some(isInSight)) this.reveal(widest.frame.depth, 0.5);
  }

  /** point puts the cursor on the frame at a path. */
  point(path: string): void {
    const frame = this.drawnAt(path);
    if (!frame) return;
    this.cursor = frame;
    this.showsCursor = true;
    this.reveal(this.cursor.depth, 0.8);
  }

  private layOut(): void {
    const { clientWidth, clientHeight } = this.element;
    if (!this.shown || clientWidth === 0) return;
    this.rows = arrange(this.shown.zoomed, 1 / clientWidth, (name) => name.id !== "" && this.context.isSelected(name));
    this.cursor = this.drawnAt(this.cursor ? pathOf(this.cursor) : "") ?? this.shown.zoomed;
    styled(this.sheet, { height: `${Math.max(clientHeight, (this.rows.length + 0.5) * rowHeight)}px` });
    styled(this.canvas, { height: `${clientHeight}px` });
    this.redraw();
  }

  private drawnAt(path: string): Frame | undefined {
    const keys = path === "" ? [] : path.split(".");
    return this.rows[keys.length]?.find(({ frame }) => frame.name?.key === keys.at(-1) && pathOf(frame) === path)?.frame;
  }

  /** redraw draws once before the next frame, however often it is asked. */
  private redraw(): void {
    this.request ??= requestAnimationFrame(() => this.draw());
  }

  private draw(): void {
    const { canvas, context, element, shown } = this;
    if (this.request !== undefined) cancelAnimationFrame(this.request);
    this.request = undefined;
    const pen = canvas.getContext("2d");
    if (!pen || !shown) return;
    const [width, height] = [
      Math.round(element.clientWidth * devicePixelRatio),
      Math.round(element.clientHeight * devicePixelRatio),
    ];
    if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
    const origin = this.top(0);
    const upward = this.options.upward ?? false;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    paint(pen, {
      rows: this.rows,
      zoomed: shown.zoomed,
      measure: shown.flame.measure,
      palette: context.palette,
      rootLabel: shown.rootLabel,
      isSearching: shown.root.found > 0,
      isSelected: (name) => context.isSelected(name),
      marked: [this.hovered, this.showsCursor ? this.cursor : undefined],
      width: element.clientWidth,
      height: element.clientHeight,
      top: (depth) => origin + (upward ? -depth : depth) * rowHeight,
      upward,
    });
  }

  /** top returns where a depth is, from the top of what is in sight. */
  private top(depth: number): number {
    const y = this.options.upward ? this.sheet.offsetHeight - (depth + 1) * rowHeight : depth * rowHeight;
    return y - this.element.scrollTop;
  }

  /** reveal scrolls until a depth is in the upper part of the window onto it. */
  private reveal(depth: number, part: number): void {
    const y = this.top(depth);
    const lowest = this.element.clientHeight * part - rowHeight;
    if (y < 0) this.element.scrollTop += y - (part < 1 ? 4 * rowHeight : 0);
    else if (y > lowest) this.element.scrollTop += part < 1 ? y - 4 * rowHeight : y - lowest;
    this.redraw();
  }

  private listenToPointer(): void {
    const { canvas, element } = this;
    const frameAt = ({ clientX, clientY }: MouseEvent): Frame | undefined => {
      const { left, top, width } = canvas.getBoundingClientRect();
      const [x, rows] = [(clientX - left) / width, Math.floor((clientY - top - this.top(0)) / rowHeight)];
      const row = this.rows[this.options.upward ? -rows : rows] ?? [];
      const covers = (box: Box, least: number): boolean => box.left <= x && x < box.left + Math.max(box.width, least);
      // The mark of a narrow match lies over its neighbours.
      const mark = row.find(
        (box) =>
          (box.isStub ? box.frame.found > 0 || box.holdsSelection : box.frame.name?.match) &&
          covers(box, leastMatchWidth / width),
      );
      return (mark ?? row.find((box) => covers(box, 0)))?.frame;
    };
    canvas.addEventListener("mousemove", (event) => this.hover(frameAt(event), event.clientX, event.clientY));
    canvas.addEventListener("mouseleave", () => this.hover(undefined));
    canvas.addEventListener("click", (event) => {
      const frame = frameAt(event);
      const around = event.offsetX / canvas.clientWidth;
      if (frame) this.options.activate(frame === this.zoomed ? spread(frame, around) : frame);
    });
    element.addEventListener("contextmenu", (event) => {
      const name = (event.target === canvas ? frameAt(event) : this.cursor)?.name; // or else it came from the menu key
      if (!name?.id) return;
      event.preventDefault();
      openMenu(this.context, name, event.clientX, event.clientY);
    });
  }

  private hover(frame: Frame | undefined, x = 0, y = 0): void {
    if (frame) this.explain(frame, x, y);
    else this.context.tooltip.hide();
    if (frame === this.hovered) return;
    this.hovered = frame;
    this.canvas.classList.toggle("pointing", frame !== undefined);
    this.redraw();
  }

  private explain(frame: Frame, x: number, y: number): void {
    if (!this.shown) return;
    const { flame, hasFlat, rootLabel, zoomed } = this.shown;
    const { name } = frame;
    if (name?.bundled === 0) {
      const advice = this.context.server ? "Click to open them." : "Click to open those that this report has.";
      this.context.tooltip.show(
        x,
        y,
        labelOf(name),
        `${frame.found > 0 ? "The search matches some of them. " : ""}${advice}`,
        [],
      );
      return;
    }
    const facts: Fact[] = [[hasFlat ? "cum here" : "this path", ...describe(frame.cost, flame.measure)]];
    if (hasFlat && frame.selfSize > 0) facts.push(["flat here", ...describe(frame.self, flame.measure)]);
    if (flame.measure.mode === "single" && zoomed.parent && frame.depth > zoomed.depth)
      facts.push(["of the zoom", percent(frame.size, zoomed.size)]);
    const place = [name && placeOf(name), frame.inlined && "inlined"].filter(Boolean).join(" · ");
    this.context.tooltip.show(x, y, name ? titleOf(name) || labelOf(name) : rootLabel, place, facts);
  }

  private moveDown(): void {
    const { cursor } = this;
    this.moveTo(this.rows[(cursor?.depth ?? 0) + 1]?.find((box) => box.frame.parent === cursor)?.frame);
  }

  private moveAlong(by: number): void {
    const row = this.rows[this.cursor?.depth ?? 0] ?? [];
    this.moveTo(row[row.findIndex((box) => box.frame === this.cursor) + by]?.frame);
  }

  private moveTo(frame: Frame | undefined): void {
    const box = frame && this.rows[frame.depth]?.find((box) => box.frame === frame);
    if (!frame || !box) return;
    this.cursor = frame;
    this.showsCursor = true;
    this.options.visit?.(frame);
    this.reveal(frame.depth, 1);
    const { left, top, width } = this.canvas.getBoundingClientRect();
    this.explain(frame, left + box.left * width, top + this.top(frame.depth) + rowHeight / 2);
    this.speech.textContent = `${frame.name ? labelOf(frame.name) : "all"}, ${this.context.tooltip.element.querySelector("dd")?.textContent ?? ""}`;
  }
}
