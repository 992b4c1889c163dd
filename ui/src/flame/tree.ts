import type { Amount, Flame, Name } from "../api";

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
}

/** A Box is a frame in the picture. Left and width run from 0 to 1. */
export interface Box {
  frame: Frame;
  left: number;
  width: number;
  /** narrow is the width of the callees that are too narrow to draw. It follows the others. */
  narrow: { left: number; width: number };
}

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
    };
    frames.push(frame);
    parent?.children.push(frame);
  });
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
    const child = frame.children.find(({ name }) => name?.key === key);
    if (!child) break;
    frame = child;
  }
  return frame;
}

/** arrange returns the boxes of each depth from left to right, with zoomed and its callers at full width. */
export function arrange(zoomed: Frame, narrowest: number): Box[][] {
  const whole = (frame: Frame): Box => ({ frame, left: 0, width: 1, narrow: { left: 0, width: 0 } });
  const rows: Box[][] = [];
  if (zoomed.size === 0) return rows;
  for (let frame = zoomed.parent; frame; frame = frame.parent) rows.push([whole(frame)]);
  rows.reverse();
  for (let row = [whole(zoomed)]; row.length > 0; ) {
    rows.push(row);
    const next: Box[] = [];
    for (const box of row) {
      let { left } = box;
      for (const frame of box.frame.children) {
        const width = frame.size / zoomed.size;
        if (width < narrowest) break;
        next.push({ ...whole(frame), left, width });
        left += width;
      }
      box.narrow = { left, width: box.left + box.width - box.frame.selfSize / zoomed.size - left };
    }
    row = next;
  }
  return rows;
}

/** matchedIn adds up the outermost frames that the search has marked. */
export function matchedIn(root: Frame): Amount {
  const sum = { value: 0, before: 0 };
  const pending = [root];
  for (let frame = pending.pop(); frame; frame = pending.pop()) {
    if (frame.name?.match) {
      sum.value += frame.cost.value;
      sum.before += frame.cost.before ?? 0;
    } else {
      for (const child of frame.children) pending.push(child);
    }
  }
  return sum;
}
