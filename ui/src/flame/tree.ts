import type { Amount, Flame, Name } from "../api";
import { count } from "../format";

export interface Frame {
  name: Name | undefined; // the root has none
  parent: Frame | undefined;
  children: Frame[]; // the widest first
  depth: number;
  size: number;
  selfSize: number;
  cost: Amount;
  self: Amount;
  inlined: boolean;
  /** found is how much of its size has a match of the search. */
  found: number;
}

/** A Box is a frame in the picture. Left and width run from 0 to 1. */
export interface Box {
  frame: Frame;
  left: number;
  width: number;
  /** A stub stands for callees that are too narrow to draw, and follows the others. Its frame is a bundle. */
  isStub?: boolean;
  isPastMatch?: boolean;
  holdsSelection?: boolean; // of a stub
}

type IsSelected = (name: Name) => boolean;

/** buildTree returns the root. */
export function buildTree(flame: Flame): Frame {
  const inlined = new Set(flame.inlined);
  const value = flame.value ?? flame.size;
  const frames: Frame[] = [];
  flame.name.forEach((name, i) => {
    const parent = frames[flame.parent[i] ?? 0];
    const frame: Frame = {
      name: flame.names[name],
      parent,
      children: [],
      depth: parent ? parent.depth + 1 : 0,
      size: flame.size.all[i] ?? 0,
      selfSize: flame.size.self[i] ?? 0,
      cost: { value: value.all[i] ?? 0, before: flame.before?.all[i], noise: flame.noise?.all[i] },
      self: { value: value.self[i] ?? 0, before: flame.before?.self[i], noise: flame.noise?.self[i] },
      inlined: inlined.has(i),
      found: flame.found?.[i] ?? 0,
    };
    frames.push(frame);
    parent?.children.push(frame);
  });
  // A report marks the names by itself.
  for (const frame of flame.found ? [] : frames.toReversed()) {
    if (frame.name?.match) frame.found = frame.size;
    if (frame.parent) frame.parent.found += frame.found;
  }
  if (!frames[0]) throw new Error("a flame graph has no root");
  return frames[0];
}

/** pathOf names a frame in an address. */
export function pathOf(frame: Frame): string {
  const keys: string[] = [];
  for (let at: Frame | undefined = frame; at?.name; at = at.parent) keys.push(at.name.key);
  return keys.reverse().join(".");
}

/** follow goes along a path as far as the tree has it. */
export function follow(root: Frame, path: string): Frame {
  let frame = root;
  for (const key of path.split(".")) {
    const child = frame.children.find(({ name }) => name?.key === key) ?? gather(frame, key);
    if (!child) break;
    frame = child;
  }
  return frame;
}

const million = 1e6;

/** bundle returns an empty frame for the children of parent that lie between two millionths of its width. */
function bundle(parent: Frame, key: string, bundled = 0): Frame {
  const name = { id: "", short: "", key, bundled };
  const [cost, self] = [{ value: 0 }, { value: 0 }];
  return { name, parent, children: [], depth: parent.depth + 1, size: 0, selfSize: 0, cost, self, inlined: false, found: 0 };
}

/** spread returns the part of a crowded bundle around a share of its width. It leaves any other frame as it is. */
export function spread(frame: Frame, around: number): Frame {
  if (!isCrowded(frame)) return frame;
  const part = million / 12;
  const from = Math.max(0, Math.min(million * around - part / 2, million - part));
  return bundle(frame, `${Math.floor(from)}-${Math.ceil(from + part)}`);
}

/** isCrowded reports whether a bundle has too many frames to show their names. */
export function isCrowded({ name }: Frame): boolean {
  return (name?.bundled ?? 0) > 24;
}

/** gather fills a bundle with the frames that are at hand, as the server would. A report has no others. */
function gather(parent: Frame, key: string): Frame | undefined {
  const [from = 0, to = 0] = key.split("-").map(Number);
  let left = 0;
  const members = parent.children.filter(({ size }) => {
    left += size;
    const middle = (million * (left - size / 2)) / parent.size;
    return from <= middle && middle < to;
  });
  if (members.length === 0) return undefined;
  const copy = (frame: Frame, parent: Frame): Frame => {
    const deeper = { ...frame, parent, depth: parent.depth + 1 };
    return Object.assign(deeper, { children: frame.children.map((child) => copy(child, deeper)) });
  };
  const whole = bundle(parent, key, members.length);
  const sum = (of: (frame: Frame) => number): number => members.reduce((total, frame) => total + of(frame), 0);
  const noise = Math.sqrt(sum(({ cost }) => (cost.noise ?? 0) ** 2));
  return Object.assign(whole, {
    children: members.map((frame) => copy(frame, whole)),
    size: sum(({ size }) => size),
    found: sum(({ found }) => found),
    cost: { value: sum(({ cost }) => cost.value), before: sum(({ cost }) => cost.before ?? 0), noise },
  });
}

/**
 * arrange returns the boxes of each depth from left to right, with zoomed and its callers at full width.
 * If the selection has no box of its own, the stubs that hold it say so.
 */
export function arrange(zoomed: Frame, narrowest: number, isSelected: IsSelected): Box[][] {
  const rows = boxesOf(zoomed, narrowest);
  const isDrawn = rows.some((row) => row.some(({ frame }) => frame.name?.id && isSelected(frame.name)));
  return isDrawn || outermost(zoomed, isSelected).length === 0 ? rows : boxesOf(zoomed, narrowest, isSelected);
}

function boxesOf(zoomed: Frame, narrowest: number, isSelected?: IsSelected): Box[][] {
  const rows: Box[][] = [];
  if (zoomed.size === 0) return rows;
  for (let frame = zoomed.parent; frame; frame = frame.parent) rows.push([{ frame, left: 0, width: 1 }]);
  rows.reverse();
  const isPastMatch = rows.some(([box]) => box?.frame.name?.match);
  for (let row: Box[] = [{ frame: zoomed, left: 0, width: 1, isPastMatch }]; row.length > 0; ) {
    rows.push(row);
    row = row.flatMap((box) => (box.isStub ? [] : callees(box, zoomed.size, narrowest, isSelected)));
  }
  return rows;
}

function callees(box: Box, whole: number, narrowest: number, isSelected?: IsSelected): Box[] {
  const parent = box.frame;
  const isPastMatch = box.isPastMatch || parent.name?.match;
  const boxes: Box[] = [];
  let [used, found] = [0, isPastMatch ? 0 : parent.found];
  for (const frame of parent.children) {
    if (frame.size / whole < narrowest) break;
    boxes.push({ frame, left: box.left + used / whole, width: frame.size / whole, isPastMatch });
    [used, found] = [used + frame.size, found - frame.found];
  }
  const rest = parent.size - parent.selfSize - used;
  const hasMatch = found > parent.size * 1e-12; // more than rounding leaves
  const holdsSelection =
    isSelected && parent.children.slice(boxes.length).some((frame) => outermost(frame, isSelected).length > 0);
  if (rest / whole < narrowest && !hasMatch && !holdsSelection) return boxes;
  // Opening a stub that fills the picture would show no more, so it comes in parts.
  const parts = rest > whole / 2 ? 8 : 1;
  for (let part = 0; part < parts; part++) {
    const [from, size] = [used + (rest * part) / parts, rest / parts];
    const key = `${Math.floor((million * from) / parent.size)}-${Math.ceil((million * (from + size)) / parent.size)}`;
    const frame = Object.assign(bundle(parent, key), { size, found: hasMatch ? found / parts : 0 });
    boxes.push({ frame, left: box.left + from / whole, width: size / whole, isStub: true, holdsSelection });
  }
  return boxes;
}

/** outermost lists the first frame on each path that has some property, the widest first. */
export function outermost(root: Frame, has: (name: Name) => boolean | undefined): Frame[] {
  const frames: Frame[] = [];
  const pending = [root];
  for (const frame of pending) {
    if (frame.name && has(frame.name)) frames.push(frame);
    else for (const child of frame.children) pending.push(child);
  }
  return frames.sort((a, b) => b.size - a.size);
}

/** labelOf is what a frame other than the root is called. */
export function labelOf({ short, bundled }: Name): string {
  return bundled === undefined ? short : bundled > 0 ? count(bundled, "narrow frame") : "Frames too narrow to draw";
}
