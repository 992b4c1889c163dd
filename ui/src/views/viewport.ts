import type { Box } from "../api";
import { h, onKeys, svg } from "../dom";

const margin = 16;

/** Viewport is a window onto a drawing, which pans and zooms. */
export class Viewport {
  readonly content = svg("g");
  readonly element: HTMLElement;
  private x = 0;
  private y = 0;
  private scale = 1;
  private size = { width: 1, height: 1 };

  constructor(label: string) {
    const element = h(
      "div",
      { class: "viewport", tabindex: 0, role: "application", "aria-label": label },
      svg("svg", {}, this.content),
    );
    this.element = element;
    const pan = (x: number, y: number) => (): void => this.moveTo(this.x + 80 * x, this.y + 80 * y);
    const [closer, further] = [() => this.zoom(1.3), () => this.zoom(1 / 1.3)];
    onKeys(element, {
      ArrowLeft: pan(1, 0),
      ArrowRight: pan(-1, 0),
      ArrowUp: pan(0, 1),
      ArrowDown: pan(0, -1),
      "+": closer,
      "=": closer,
      "-": further,
      0: () => this.fit(),
    });
    element.addEventListener("pointerdown", (event) => event.button === 0 && this.drag(event));
    const onWheel = (event: WheelEvent): void => {
      event.preventDefault();
      const { left, top } = element.getBoundingClientRect();
      const speed = event.ctrlKey ? 0.01 : event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.0015 : 0.04; // a pinch comes with Ctrl
      this.zoom(Math.exp(-event.deltaY * speed), event.clientX - left, event.clientY - top);
    };
    element.addEventListener("wheel", onWheel, { passive: false });
  }

  /** open shows a new drawing: all of it if that can be read, and otherwise the part around a box. */
  open(width: number, height: number, anchor: Box["rect"] | undefined): void {
    const readable = 0.85;
    this.size = { width, height };
    this.fit();
    if (this.scale >= readable || !anchor) return;
    this.scale = readable;
    const centre = (middle: number, length: number, room: number): number =>
      length * readable < room
        ? (room - length * readable) / 2
        : Math.min(margin, Math.max(room - margin - length * readable, room / 2 - middle * readable));
    this.moveTo(
      centre(anchor[0] + anchor[2] / 2, width, this.element.clientWidth),
      centre(anchor[1] + anchor[3] / 2, height, this.element.clientHeight),
    );
  }

  fit(): void {
    const { clientWidth, clientHeight } = this.element;
    const { width, height } = this.size;
    this.scale = Math.max(0.02, Math.min(1, (clientWidth - 2 * margin) / width, (clientHeight - 2 * margin) / height));
    this.moveTo((clientWidth - width * this.scale) / 2, (clientHeight - height * this.scale) / 2);
  }

  zoom(factor: number, x = this.element.clientWidth / 2, y = this.element.clientHeight / 2): void {
    const ratio = Math.max(0.02, Math.min(this.scale * factor, 4)) / this.scale;
    this.scale *= ratio;
    this.moveTo(x - (x - this.x) * ratio, y - (y - this.y) * ratio);
  }

  reveal([left, top, width, height]: Box["rect"]): void {
    const shift = (offset: number, start: number, length: number, room: number): number =>
      Math.min(Math.max(offset, margin - start * this.scale), room - margin - (start + length) * this.scale);
    this.moveTo(shift(this.x, left, width, this.element.clientWidth), shift(this.y, top, height, this.element.clientHeight));
  }

  shows([left, top, width, height]: Box["rect"]): boolean {
    const holds = (offset: number, start: number, length: number, room: number): boolean =>
      offset + start * this.scale >= 0 && offset + (start + length) * this.scale <= room;
    return holds(this.x, left, width, this.element.clientWidth) && holds(this.y, top, height, this.element.clientHeight);
  }

  centre([left, top, width, height]: Box["rect"]): void {
    const { clientWidth, clientHeight } = this.element;
    this.moveTo(clientWidth / 2 - (left + width / 2) * this.scale, clientHeight / 2 - (top + height / 2) * this.scale);
  }

  /** remember returns a way back to the present pan and zoom. */
  remember(): () => void {
    const { x, y, scale } = this;
    return () => {
      this.scale = scale;
      this.moveTo(x, y);
    };
  }

  private moveTo(x: number, y: number): void {
    [this.x, this.y] = [x, y];
    this.content.setAttribute("transform", `translate(${x} ${y}) scale(${this.scale})`);
  }

  private drag(start: PointerEvent): void {
    const { element, x, y } = this;
    const dragging = new AbortController();
    const { signal } = dragging;
    const onMove = ({ clientX, clientY, pointerId }: PointerEvent): void => {
      const [dx, dy] = [clientX - start.clientX, clientY - start.clientY];
      // Capturing the pointer also keeps the end of a drag from being a click on a box.
      if (Math.hypot(dx, dy) > 4) element.setPointerCapture(pointerId);
      if (element.hasPointerCapture(pointerId)) this.moveTo(x + dx, y + dy);
    };
    addEventListener("pointermove", onMove, { signal });
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => dragging.abort(), { signal });
  }
}
