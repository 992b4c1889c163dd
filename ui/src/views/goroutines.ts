import { withMenu } from "../actions";
import type { Amount, Bin, Goroutines, Group, Name } from "../api";
import type { Context, Shown, View } from "../context";
import { button, type Child, h, meter, rebuild, replace } from "../dom";
import { count, delta, number, signed } from "../format";
import { pick } from "../state";
import { abridged, changeLabel, link, nameLabel, notice, placeOf } from "../widgets";

export class GoroutinesView implements View {
  readonly element: HTMLElement;
  private readonly bins = h("nav", { class: "bins", "aria-label": "States and waiting times" });
  private readonly list = h("div", { class: "scroller", tabindex: -1 });
  private drawn: { answer: Goroutines; narrowing: string } | undefined;

  constructor(private readonly context: Context) {
    this.element = h("div", { class: "view goroutines" }, this.bins, this.list);
  }

  focus(): void {
    (this.list.querySelector("summary") ?? this.list).focus();
  }

  async update(signal: AbortSignal): Promise<Shown> {
    const { context } = this;
    const { state, wait, sel } = context.state;
    const answer = await context.ask("goroutines", pick(context.state, ["q", "state", "wait"]), signal);
    const narrowing = `${state}\n${wait}\n${sel}`;
    if (this.drawn?.answer !== answer || this.drawn.narrowing !== narrowing) this.show(answer);
    this.drawn = { answer, narrowing };
    return { warnings: answer.warnings };
  }

  private show(answer: Goroutines): void {
    const { state, wait, q } = this.context.state;
    const kept = answer.states.reduce((sum, { count }) => sum + count.value, 0);
    rebuild(
      this.bins,
      h("h2", {}, ...tally(answer.total, answer), " goroutines"),
      kept !== answer.total.value && h("p", { class: "faint" }, `The filters keep ${number(kept)}.`),
      ...this.section("State", "state", answer.states, answer),
      ...this.section("Waiting for", "wait", answer.waits, answer),
      answer.inferred &&
        h(
          "p",
          { class: "faint" },
          "The states are inferred from the stacks. A dump (debug=2, a panic or SIGQUIT) has them exactly, with waiting times.",
        ),
    );
    // An exported file has one list for all states and times.
    const groups = this.context.server ? answer.groups : narrow(answer.groups, state, wait);
    const omitted = answer.count - answer.groups.length;
    const isUnsure = !this.context.server && omitted > 0 && `${state}${wait}${q.trim()}` !== "";
    const selected = groups.findIndex(({ stack }) =>
      stack.some((i) => answer.names[i] && this.context.isSelected(answer.names[i])),
    );
    replace(
      this.list,
      `${state}${wait}` !== "" && h("div", { class: "toolbar" }, this.chip("state", "state"), this.chip("wait", "waiting for")),
      groups.length === 0 &&
        notice(
          isUnsure
            ? `none of the ${count(answer.among ?? answer.groups.length, "group")} in this file matches`
            : "no goroutine matches",
        ),
      ...groups.map((group, i) => this.group(group, answer, i === Math.max(selected, 0))),
      omitted > 0 &&
        h(
          "p",
          { class: "faint" },
          isUnsure
            ? `It leaves out ${count(omitted, "smaller group")}, which may match.`
            : `And ${count(omitted, "smaller group")}.`,
        ),
    );
    if (selected > 0) this.list.querySelector("details[open]")?.scrollIntoView({ block: "start" });
  }

  /** chip shows a choice that may have no bin here, as after another range, file or filter. */
  private chip(key: "state" | "wait", name: string): Child {
    const { state, store } = this.context;
    const remove = button({ id: `clear-${key}`, "aria-label": `Remove ${name}` }, () => store.go({ [key]: "" }), "×");
    return state[key] !== "" && h("span", { class: "chip" }, h("b", {}, name), h("span", {}, state[key]), remove);
  }

  private section(title: string, key: "state" | "wait", bins: Bin[], answer: Goroutines): Child[] {
    const { state, store } = this.context;
    const entry = ({ name, count }: Bin, i: number): HTMLElement => {
      const isOn = state[key] === name;
      const flip = (): void => store.go({ [key]: isOn ? "" : name });
      const element = button(
        { id: `${key}-${i}`, "aria-pressed": String(isOn) },
        flip,
        h("span", { class: "name" }, name),
        h("span", { class: "number" }, ...tally(count, answer)),
      );
      return meter(element, count.value / answer.total.value);
    };
    return bins.length === 0 ? [] : [h("h3", {}, title), ...bins.map(entry)];
  }

  private group(group: Group, answer: Goroutines, isOpen: boolean): HTMLElement {
    const { context } = this;
    const stack = group.stack.flatMap((name) => answer.names[name] ?? []);
    const telling =
      stack.find(({ own }) => own) ??
      stack.find((name) => !/^(runtime|sync|syscall|internal\/.*|)$/.test(name.package ?? "")) ??
      stack[0];
    const [least, most] = group.minutes;
    const summary = h(
      "summary",
      {},
      meter(h("b", { class: "number" }, ...tally(group.count, answer)), group.count.value / answer.total.value),
      h("span", { class: "state" }, group.state),
      telling ? nameLabel(telling) : "no stack",
      group.createdBy &&
        h("span", { class: "name faint", title: group.createdBy }, `from ${group.createdBy.replace(/^[^[(]*\//, "")}`),
      most > 0 &&
        h("span", { class: "tag aside" }, least === most ? count(most, "minute") : `${number(least)} to ${number(most)} minutes`),
    );
    const frame = (name: Name): HTMLElement => {
      const kind = context.profile.isGoroutines
        ? context.profile.kind
        : context.session.profiles.find((profile) => profile.isGoroutines)?.kind;
      const toSource = () => ({ view: "source", p: kind, si: "", ...context.selectingFunction(name) });
      const label = nameLabel({ ...name, short: name.line ? name.short.replace(/ \S+$/, "") : name.short });
      return withMenu(
        context,
        name,
        h("li", {}, link(context, toSource, {}, label), abridged({ class: "faint" }, placeOf(name))),
      );
    };
    const details = h("details", {}, summary);
    // There may be thousands of groups, so a stack is drawn when it is first opened.
    const fill = (): void => {
      if (details.childElementCount > 1) return;
      details.append(
        h("ol", {}, ...stack.map(frame), group.createdBy && h("li", { class: "faint" }, `started by ${group.createdBy}`)),
      );
    };
    details.addEventListener("toggle", fill);
    if (isOpen) fill();
    details.open = isOpen;
    return details;
  }
}

/** narrow does for a report what the server does. */
function narrow(groups: Group[], state: string, wait: string): Group[] {
  const part = (group: Group): Group[] =>
    wait === ""
      ? [group]
      : (group.waits ?? [])
          .filter(({ name }) => name === wait)
          .map(({ count, minutes }) => ({ ...group, count, minutes: [Math.min(...minutes), minutes[1]] }));
  return groups
    .filter((group) => state === "" || group.state === state)
    .flatMap(part)
    .sort((a, b) => Math.abs(delta(b.count)) - Math.abs(delta(a.count)) || b.count.value - a.count.value);
}

function tally(amount: Amount, { mode }: Goroutines): Child[] {
  if (mode !== "comparison") return [number(amount.value)];
  const change = delta(amount);
  return [
    `${number(amount.before ?? 0)} → ${number(amount.value)}`,
    change !== 0 && changeLabel(amount, ` ${signed(number(change), change)}`),
  ];
}
