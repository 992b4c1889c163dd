import type { Measure, Name } from "../api";
import { changeRatio, type Palette } from "../colour";
import { percent, relativeChange } from "../format";
import type { Box, Frame } from "./tree";

export const rowHeight = 19;
const [stubHeight, labelWidth] = [5, 26];

type Rect = [x: number, y: number, width: number, height: number];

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

/** paint draws the rows that are in sight. A canvas is slow to take a colour, so it fills all boxes of one at once. */
export function paint(pen: CanvasRenderingContext2D, scene: Scene): void {
  const height = rowHeight - 1;
  const batches = new Map<string, { fill: string; alpha: number; rects: Rect[] }>();
  const add = (fill: string, alpha: number, rect: Rect): void => {
    const batch = batches.get(fill + alpha) ?? { fill, alpha, rects: [] };
    if (batch.rects.push(rect) === 1) batches.set(fill + alpha, batch);
  };
  const decorated: [Frame, Rect][] = [];
  scene.rows.forEach((row, depth) => {
    const y = scene.top(depth);
    if (y < -2 * rowHeight || y > scene.height + rowHeight) return;
    for (const { frame, left, width: share, narrow } of row) {
      const span = share * scene.width;
      const rect: Rect = [left * scene.width, y, span > 3 ? span - 1 : span * 0.8, height];
      add(fillOf(frame, scene), alphaOf(frame, scene), rect);
      if (narrow.width * scene.width >= 1) {
        const top = scene.upward ? y - stubHeight - 1 : y + rowHeight;
        add(scene.palette.narrow, 1, [narrow.left * scene.width, top, narrow.width * scene.width - 0.5, stubHeight]);
      }
      if (span > labelWidth || outlineOf(frame, scene) > 0) decorated.push([frame, rect]);
    }
  });

  pen.clearRect(0, 0, scene.width, scene.height);
  for (const { fill, alpha, rects } of batches.values()) {
    [pen.fillStyle, pen.globalAlpha] = [fill, alpha];
    for (const rect of rects) pen.fillRect(...rect);
  }
  pen.textBaseline = "middle";
  pen.strokeStyle = scene.palette.ink;
  for (const [frame, rect] of decorated) decorate(pen, scene, frame, rect);
}

function decorate(pen: CanvasRenderingContext2D, scene: Scene, frame: Frame, [x, y, width, height]: Rect): void {
  pen.globalAlpha = Math.min(1, alphaOf(frame, scene) + 0.25);
  if (width > labelWidth) paintLabel(pen, scene, frame, x + 5, y + height / 2 + 0.5, width - 9);
  const outline = outlineOf(frame, scene);
  if (outline === 0) return;
  [pen.globalAlpha, pen.lineWidth] = [1, outline];
  pen.strokeRect(x + outline / 2, y + outline / 2, Math.max(0.5, width - outline), height - outline);
}

function outlineOf(frame: Frame, scene: Scene): number {
  return Number(frame.name !== undefined && scene.isSelected(frame.name)) + Number(scene.marked.includes(frame));
}

/** alphaOf fades what a search has not found, and the callers of a zoom. */
function alphaOf(frame: Frame, { isSearching, zoomed }: Scene): number {
  if (frame.name?.match) return 1;
  return isSearching ? 0.45 : frame.depth < zoomed.depth ? 0.55 : 1;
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
