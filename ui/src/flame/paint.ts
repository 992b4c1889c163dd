import type { Measure, Name } from "../api";
import { changeRatio, type Palette } from "../colour";
import { groupsFunctions } from "../context";
import { percent, relativeChange } from "../format";
import { type Box, type Frame, isCrowded, labelOf } from "./tree";

export const rowHeight = 19;
export const leastMatchWidth = 3;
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
  const marks: Rect[] = [];
  const holders: Rect[] = [];
  scene.rows.forEach((row, depth) => {
    const y = scene.top(depth);
    if (y < -2 * rowHeight || y > scene.height + rowHeight) return;
    for (const { frame, left, width: share, isStub, holdsSelection } of row) {
      const span = share * scene.width;
      const rect: Rect = [left * scene.width, y, span > 3 ? span - 1 : span * 0.8, height];
      if (frame.name?.match || (isStub && frame.found > 0)) {
        // However narrow a match is, it must catch the eye.
        const width = Math.max(leastMatchWidth, isStub ? (span * frame.found) / frame.size : rect[2]);
        if (isStub || span < leastMatchWidth) marks.push([Math.min(rect[0], scene.width - width), y, width, height]);
      }
      if (holdsSelection) {
        const width = Math.max(leastMatchWidth, rect[2]);
        holders.push([Math.min(rect[0], scene.width - width) + 0.5, y + 0.5, width - 1, height - 1]);
      }
      if (!isStub) add(fillOf(frame, scene), alphaOf(frame, scene), rect);
      else if (span > labelWidth || scene.marked.includes(frame)) add(scene.palette.narrow, 0.5, rect);
      else add(scene.palette.narrow, 1, [rect[0], scene.upward ? y + height - stubHeight : y, rect[2], stubHeight]);
      if (span > labelWidth || outlineOf(frame, scene) > 0) decorated.push([frame, rect]);
    }
  });

  pen.clearRect(0, 0, scene.width, scene.height);
  for (const { fill, alpha, rects } of batches.values()) {
    [pen.fillStyle, pen.globalAlpha] = [fill, alpha];
    for (const rect of rects) pen.fillRect(...rect);
  }
  [pen.fillStyle, pen.globalAlpha] = [scene.palette.narrowMatch, 1];
  for (const rect of marks) pen.fillRect(...rect);
  pen.textBaseline = "middle";
  [pen.strokeStyle, pen.lineWidth] = [scene.palette.ink, 1];
  for (const rect of holders) pen.strokeRect(...rect);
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
  return Number(!!frame.name?.id && scene.isSelected(frame.name)) + Number(scene.marked.includes(frame));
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
  if (frame.name?.bundled === 0) {
    pen.fillStyle = palette.faintInk;
    pen.fillText(["narrow frames: click to open", "more…"].find((text) => pen.measureText(text).width <= room) ?? "…", x, y);
    return;
  }
  const hint = frame === scene.zoomed && isCrowded(frame) ? ": click this bar to spread out those below the pointer" : "";
  const label = fit(pen, frame.name ? labelOf(frame.name) + hint : scene.rootLabel, room, !groupsFunctions(frame.name?.by ?? ""));
  pen.fillStyle = palette.ink;
  pen.fillText(label, x, y);
  const spare = room - pen.measureText(label).width;
  if (spare < 56) return;
  const figure = measure.mode === "comparison" ? relativeChange(frame.cost) : percent(frame.cost.value, measure.total.value, 1);
  pen.font = font;
  pen.fillStyle = palette.faintInk;
  pen.fillText(figure, x + room - pen.measureText(figure).width, y);
}

/** fit gives up a function's package and then its receiver, or a path's folders, and then the middle of what is left. */
function fit(pen: CanvasRenderingContext2D, name: string, room: number, isFunction: boolean): string {
  const fits = (text: string): boolean => pen.measureText(text).width <= room;
  const bare = isFunction ? name.replace(/^[\w-]+\.(?!go\b)/, "") : name.replace(/^.*\/(?=.*\/)/, "…/");
  const last = isFunction ? bare.replace(/^\(.*?\)\./, "") : name.replace(/^.*\/(?!v\d+$)/, "");
  const fitting = [name, bare, last].find(fits);
  if (fitting !== undefined) return fitting;
  const letters = [...last];
  for (let kept = Math.floor((letters.length * room) / pen.measureText(last).width); kept > 1; kept--) {
    const tail = kept < 6 ? 0 : Math.floor(kept / 2); // two stumps would say less than one
    const text = `${letters.slice(0, kept - tail).join("")}…${letters.slice(letters.length - tail).join("")}`;
    if (fits(text)) return text;
  }
  return "";
}
