import { encode } from "./api";

/** The filters, under pprof's names for them in an address. */
export const filterKeys = ["f", "i", "h", "s", "sf", "prunefrom", "tf", "ti", "tagroot", "tagleaf"] as const;

/** These say which data is open: a dropped file, or ranges of a store. */
export const documentKeys = ["doc", "range", "base"] as const;

/** These bear on every number, and go with every question. */
export const sharedKeys = [
  ...documentKeys,
  "p",
  "si",
  "scale",
  ...filterKeys,
  "rows", // the filters that act on exactly one row
  "rel",
  "noinlines",
  "showcolumns",
  "divide",
] as const;

const keys = [
  "view",
  ...sharedKeys,
  ...(["g", "q", "theme"] as const), // granularity, search
  ...(["sel", "line", "by", "key", "name"] as const), // the selection: parts of a Name
  "tz", // the timeline's zoom
  ...(["inv", "rec", "w", "z"] as const), // flame graph: inverted, recursion collapsed, width, zoom
  ...(["sort", "n", "nf", "ef", "trim", "intel", "state", "wait"] as const), // the other views
  ...(["hd", "lat", "ex", "part"] as const), // requests: handler, range of latency, example, part
] as const;

export type Key = (typeof keys)[number];
export type FilterKey = (typeof filterKeys)[number];

/** State is all that the page shows. "" is a key's default. */
export type State = Readonly<Record<Key, string>>;
export type Change = Partial<State>;

export const unselected = { sel: "", line: "", by: "", key: "", name: "" } satisfies Change;

export function parseState(text: string): State {
  const params = new URLSearchParams(text);
  return Object.fromEntries(keys.map((key) => [key, params.get(key) ?? ""])) as State;
}

export function pick(state: State, wanted: readonly Key[]): Record<string, string> {
  return Object.fromEntries(wanted.map((key) => [key, state[key]]));
}

/** Store keeps the state in the address, after the "#", which also works for a file. */
export class Store {
  state: State = parseState(location.hash.slice(1));
  /** step tells the present entry of the history from the others. */
  step: number = history.state?.step ?? Math.random();
  private unwritten: number | undefined;

  constructor(private readonly changed: () => Promise<void>) {
    history.replaceState({ step: this.step }, "");
    addEventListener("popstate", ({ state: entry }) => {
      clearTimeout(this.unwritten);
      this.unwritten = undefined;
      const state = parseState(location.hash.slice(1));
      // The theme is no step: only an address that was typed can change it.
      this.state = { ...state, theme: (!entry && state.theme) || this.state.theme };
      this.step = entry?.step ?? Math.random();
      history.replaceState({ step: this.step }, "", this.address({}));
      changed();
    });
  }

  /** go makes a step that Back undoes. */
  go(change: Change): void {
    const address = this.address(change);
    if (address === this.address({})) return;
    this.write();
    this.step = Math.random();
    history.pushState({ step: this.step }, "", address);
    this.state = { ...this.state, ...change };
    this.changed();
  }

  /** amend changes the present step. Browsers limit how often, so typing is written once it pauses. */
  amend(change: Change): Promise<void> {
    this.state = { ...this.state, ...change };
    this.unwritten ??= setTimeout(() => this.write(), 150);
    return this.changed();
  }

  /** correct is amend for a state that has not been shown yet. */
  correct(change: Change): void {
    if (this.address(change) === this.address({})) return;
    this.state = { ...this.state, ...change };
    history.replaceState({ step: this.step }, "", this.address({}));
  }

  address(change: Change): string {
    return `#${encode({ ...this.state, ...change })}`;
  }

  private write(): void {
    if (this.unwritten === undefined) return;
    clearTimeout(this.unwritten);
    this.unwritten = undefined;
    history.replaceState({ step: this.step }, "", this.address({}));
  }
}
