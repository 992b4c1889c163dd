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
}

/** Shown is what the summary above a view says. */
export interface Shown {
  measure?: Measure;
  matched?: Amount;
  matchedAtLeast?: boolean;
  warnings?: string[];
}

/** Context is what all parts of the page share while one document is open. */
export class Context {
  readonly tooltip = new Tooltip();
  readonly menu = new Menu();
  private readonly shortNames = new Map<string, string>();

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

  /** selecting returns the change that selects a name. */
  selecting(name: Pick<Name, "id" | "short" | "line">): Change {
    if (!name.line) this.shortNames.set(name.id, name.short);
    return { sel: name.id, line: name.line ? String(name.line) : "" };
  }

  /** selectingFunction is for a view that always shows functions, whatever the others group by. */
  selectingFunction(name: Pick<Name, "id" | "short" | "line">): Change {
    return { ...this.selecting(name), ...(groupsFunctions(this.state.g) && { g: "", z: "" }) };
  }

  isSelected(name: Name): boolean {
    const { sel, line } = this.state;
    return name.id === sel && (!name.line || line === "" || String(name.line) === line);
  }

  get selectionLabel(): string {
    return this.shortNames.get(this.state.sel) ?? this.state.sel;
  }
}

export function groupsFunctions(granularity: string): boolean {
  return granularity === "files" || granularity === "packages";
}

function required<T>(value: T | undefined): T {
  if (value === undefined) throw new Error("the session has no profile");
  return value;
}
