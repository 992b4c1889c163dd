// The selection as a row, and the filters that act on exactly one.

import type { RowFilter } from "./api";
import { groupsFunctions } from "./context";
import { lineName } from "./format";
import type { State } from "./state";

export type SelectedRow = Omit<RowFilter, "verb">;

/** selectedRow is the selection as the present view shows it. One that has no lines shows a line's function. */
export function selectedRow(state: State): SelectedRow {
  const { view, g, sel: id, name } = state;
  const label = name || id;
  const grouping = view === "flame" || view === "top" || view === "graph" ? g || "functions" : undefined;
  // An address that was typed says only what is selected.
  const by = state.by || (name === "" && groupsFunctions(g) ? g : "");
  if (groupsFunctions(by)) return { by, id, key: state.key, label };
  if (grouping === "functions") return { by: grouping, id, label };
  const line = Number(state.line) || undefined;
  const place = line ? ` line ${lineName(line)}` : " at an unknown line";
  if (state.key === "" || by !== (grouping ?? "lines"))
    return line ? { by: "lines", id, line, label: label + place } : { by: "functions", id, label };
  const detail = by === "filefunctions" ? " in one file" : by === "addresses" ? `${place}, one address` : place;
  return { by, id, line, key: state.key, label: /^[[<]/.test(id) && by === "lines" && !line ? label : label + detail };
}

export function rowFilters({ rows }: State): RowFilter[] {
  try {
    return [...JSON.parse(rows)].filter((row) => typeof row?.label === "string");
  } catch {
    return []; // none, or damaged, which the server says
  }
}

export function spellRowFilters(rows: RowFilter[]): string {
  const distinct = new Set(rows.map((row) => JSON.stringify(row)));
  return distinct.size > 0 ? `[${[...distinct].join()}]` : "";
}
