import type { Measure, Name } from "../api";
import { changeRatio, type Palette } from "../colour";
import { percent, relativeChange } from "../format";
import type { Box, Frame } from "./tree";

export const rowHeight = 19;

export interface Scene {
  rows: Box[][];
  zoomed: Frame;
  measure: Measure;
  palette: Palette;
  rootLabel: string;
  isSearching: boolean;
  isSelected(name: Name): boolean;
  marked: (Frame | undefined)[]; // under the pointer and the keyboard
  width: number;
  height: number;
  /** top is where a depth is on the canvas; upward says that depth grows towards its top. */
  top(depth: number): number;
  upward: boolean;
}

const font = `12px system-ui, -apple-system, "Segoe UI", "Liberation Sans", sans-serif`;

/** paint draws the rows that are in sight. */
export function paint(pen: CanvasRenderingContext2D, scene: Scene): void {
  pen.clearRect(0, 0, scene.width, scene.height);
  pen.textBaseline = "middle";
  scene.rows.forEach((row, depth) => {
    const y = scene.top(depth);
    if (y < -2 * rowHeight || y > scene.height + rowHeight) return;
    for (const box of row) paintBox(pen, scene, box, y);
  });
}

function paintBox(pen: CanvasRenderingContext2D, scene: Scene, { frame, left, width: share, narrow }: Box, y: number): void {
  const { palette } = scene;
  const [x, span, height] = [left * scene.width, share * scene.width, rowHeight - 1];
  const width = span > 3 ? span - 1 : span * 0.8;
  pen.globalAlpha = frame.name?.match ? 1 : scene.isSearching ? 0.45 : frame.depth < scene.zoomed.depth ? 0.55 : 1;
  pen.fillStyle = fillOf(frame, scene);
  pen.fillRect(x, y, width, height);
  if (narrow.width * scene.width >= 1) {
    const stub = 5;
    pen.fillStyle = palette.narrow;
    pen.fillRect(narrow.left * scene.width, scene.upward ? y - stub - 1 : y + rowHeight, narrow.width * scene.width - 0.5, stub);
  }
  pen.globalAlpha = Math.min(1, pen.globalAlpha + 0.25);
  if (width > 26) paintLabel(pen, scene, frame, x + 5, y + height / 2 + 0.5, width - 9);

  const isSelected = frame.name !== undefined && scene.isSelected(frame.name);
  const isMarked = scene.marked.includes(frame);
  if (isSelected || isMarked) {
    pen.globalAlpha = 1;
    pen.strokeStyle = palette.ink;
    pen.lineWidth = isMarked && isSelected ? 2 : 1;
    const inset = pen.lineWidth / 2;
    pen.strokeRect(x + inset, y + inset, Math.max(0.5, width - 2 * inset), height - 2 * inset);
  }
}

function fillOf(frame: Frame, { measure, palette }: Scene): string {
  if (frame.name?.match) return palette.match;
  if (measure.mode !== "single") return palette.ofChange(changeRatio(frame.cost, measure, frame.size));
  return frame.name ? palette.ofPackage(frame.name) : palette.neutral;
}

function paintLabel(pen: CanvasRenderingContext2D, scene: Scene, frame: Frame, x: number, y: number, room: number): void {
  const { measure, palette } = scene;
  pen.font = frame.name?.own && measure.mode !== "single" ? `600 ${font}` : font;
  const label = fit(pen, frame.name?.short ?? scene.rootLabel, room);
  pen.fillStyle = palette.ink;
  pen.fillText(label, x, y);
  const spare = room - pen.measureText(label).width;
  if (spare < 56) return;
  const figure = measure.mode === "comparison" ? relativeChange(frame.cost) : percent(frame.cost.value, measure.total.value, 1);
  pen.font = font;
  pen.fillStyle = palette.faintInk;
  pen.fillText(figure, x + room - pen.measureText(figure).width, y);
}

/** fit gives up the package, then the receiver, and then the end of the name. */
function fit(pen: CanvasRenderingContext2D, name: string, room: number): string {
  const bare = name.replace(/^[\w-]+\.(?!go$)/, "");
  const method = bare.replace(/^\(.*?\)\./, "");
  const fitting = [name, bare, method].find((text) => pen.measureText(text).width <= room);
  if (fitting !== undefined) return fitting;
  let letters = Math.floor((method.length * room) / pen.measureText(method).width);
  while (letters > 1 && pen.measureText(`${method.slice(0, letters)}…`).width > room) letters--;
  return letters > 1 ? `${method.slice(0, letters)}…` : "";
}
