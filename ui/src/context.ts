import type { Amount, Answers, Measure, Name, Params, Profile, SampleType, Session, Topic } from "./api";
import { Palette } from "./colour";
import { Menu } from "./page/menu";
import { Tooltip } from "./page/tooltip";
import { Report } from "./report";
import type { Server } from "./server";
import { type Change, pick, type State, type Store, sharedKeys } from "./state";

/** A View is one tab. It lasts while the user looks at others. */
export interface View {
  readonly element: HTMLElement;
  /** update shows the state. It must touch nothing once the signal is aborted. */
  update(signal: AbortSignal): Promise<Shown>;
  focus(): void;
  /** reveal brings the selection into sight. isNew says that the user has just come to the view. */
  reveal?(isNew: boolean): void;
  /** step goes to the next match of the search, or by −1 to the one before. It returns what to say of that. */
  step?(by: number): Promise<string>;
  /** remember returns a way back to how the view is panned, for one that does not scroll. */
  remember?(): () => void;
}

/** Shown is what the summary above a view says. */
export interface Shown {
  measure?: Measure;
  matched?: Amount;
  warnings?: string[];
}

/** Context is what all parts of the page share while one document is open. */
export class Context {
  readonly tooltip = new Tooltip();
  readonly menu = new Menu();

  constructor(
    readonly store: Store,
    readonly backend: Server | Report,
    readonly session: Session,
  ) {}

  get state(): State {
    return this.store.state;
  }

  /** server is undefined in an exported file. */
  get server(): Server | undefined {
    return this.backend instanceof Report ? undefined : this.backend;
  }

  get palette(): Palette {
    return new Palette(this.isDark);
  }

  get isDark(): boolean {
    return this.state.theme ? this.state.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  }

  get profile(): Profile {
    const { profiles } = this.session;
    return required(profiles.find((profile) => profile.kind === this.state.p) ?? profiles[0]);
  }

  get sampleType(): SampleType {
    const { types, default: usual } = this.profile;
    const { si } = this.state;
    const chosen = types.find((type) => type.index === si) ?? (si === "" ? undefined : types[Number(si)]);
    return required(chosen ?? types.find((type) => type.index === usual));
  }

  /** params gives those of every question. A scale is kept in the state even where it does not apply. */
  params(more: Params = {}): Params {
    const { index, scales } = this.sampleType;
    const scale = scales.find((scale) => scale === this.state.scale) ?? "";
    return { ...pick(this.state, sharedKeys), p: this.profile.kind, si: index, scale, ...more };
  }

  async ask<T extends Topic>(topic: T, more: Params, signal: AbortSignal): Promise<Answers[T]> {
    try {
      return await this.backend.ask(topic, this.params(more));
    } finally {
      signal.throwIfAborted();
    }
  }

  /** offers reports whether there is an answer to be had. */
  offers(topic: Topic, more: Params): boolean {
    return !(this.backend instanceof Report) || this.backend.has(topic, this.params(more));
  }

  /** selecting returns the change that selects a row. A function takes the other views out of files or packages. */
  selecting(name: Pick<Name, "id" | "short"> & Partial<Name>): Change {
    const { id, line, by = "", key = "" } = name;
    return {
      sel: id,
      line: line ? String(line) : "",
      by,
      key: by && key, // a function needs only its name
      name: name.function ?? name.short,
      ...(groupsFunctions(this.state.g) && !groupsFunctions(by) && { g: "", z: "" }),
    };
  }

  /** selectingFunction selects a function or one of its lines, whichever row the name has come from. */
  selectingFunction(name: Pick<Name, "id" | "short" | "line" | "function">): Change {
    return this.selecting({ id: name.id, short: name.function ?? name.short, line: name.line });
  }

  isSelected(name: Name): boolean {
    const { sel, line, by, key } = this.state;
    if (key !== "" && name.by === by) return name.key === key && name.id === sel;
    return isNamed(name, sel) && (!name.line || line === "" || String(name.line) === line);
  }
}

/** isNamed also takes any instantiation of generic code that was selected as a whole, with "[…]". */
function isNamed({ id, short, function: whole = short }: Name, selected: string): boolean {
  const start = selected.indexOf("[…]");
  return id === selected || (start > 0 && id.startsWith(selected.slice(0, start + 1)) && whole.endsWith(selected.slice(start)));
}

export function groupsFunctions(granularity: string): boolean {
  return granularity === "files" || granularity === "packages";
}

function required<T>(value: T | undefined): T {
  if (value === undefined) throw new Error("the session has no profile");
  return value;
}
