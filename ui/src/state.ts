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
  "rel",
  "noinlines",
  "showcolumns",
  "divide",
] as const;

const keys = [
  "view",
  ...sharedKeys,
  ...(["g", "q", "sel", "line", "theme"] as const), // granularity, search, selection
  "tz", // the timeline's zoom
  ...(["inv", "rec", "w", "z"] as const), // flame graph: inverted, recursion collapsed, width, zoom
  ...(["sort", "n", "nf", "ef", "trim", "intel", "state", "wait"] as const), // the other views
] as const;

export type Key = (typeof keys)[number];
export type FilterKey = (typeof filterKeys)[number];

/** State is all that the page shows. "" is a key's default. */
export type State = Readonly<Record<Key, string>>;
export type Change = Partial<State>;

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
  private unwritten: number | undefined;

  constructor(private readonly changed: () => void) {
    addEventListener("popstate", () => {
      clearTimeout(this.unwritten);
      this.unwritten = undefined;
      this.state = parseState(location.hash.slice(1));
      changed();
    });
  }

  /** go makes a step that Back undoes. */
  go(change: Change): void {
    const address = this.address(change);
    if (address === this.address({})) return;
    this.write();
    history.pushState(null, "", address);
    this.state = { ...this.state, ...change };
    this.changed();
  }

  /** amend changes the present step. Browsers limit how often, so typing is written once it pauses. */
  amend(change: Change): void {
    this.state = { ...this.state, ...change };
    this.unwritten ??= setTimeout(() => this.write(), 150);
    this.changed();
  }

  /** correct is amend for a state that has not been shown yet. */
  correct(change: Change): void {
    if (this.address(change) === this.address({})) return;
    this.state = { ...this.state, ...change };
    history.replaceState(null, "", this.address({}));
  }

  address(change: Change): string {
    return `#${encode({ ...this.state, ...change })}`;
  }

  private write(): void {
    if (this.unwritten === undefined) return;
    clearTimeout(this.unwritten);
    this.unwritten = undefined;
    history.replaceState(null, "", this.address({}));
  }
}
