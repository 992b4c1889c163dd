import type { About } from "../api";
import type { Context } from "../context";
import { button, type Child, h, replace, segments } from "../dom";
import { Report } from "../report";

type Section = "terms" | "keys" | "data";
type Entry = [term: string, meaning: string];

export const terms = {
  flat: "The cost of the function's own code, without the functions that it calls.",
  cum: "Cumulative: the cost of the function with all that it calls. Callers include their callees, so this column adds up to more than 100%.",
  "flat%": "Flat as a share of the whole profile.",
  "cum%": "Cum as a share of the whole profile.",
  "sum%":
    "The running total of flat%: this row and those above it. If it reaches 80% in five rows, five functions hold 80% of the cost.",
};

const otherTerms: Entry[] = [
  [
    "flame graph",
    "Each box is a function, below the one that calls it. Its width is its cum on that path. The widest come first; left to right is not time.",
  ],
  ["inverted", "The top row is where the cost is spent, and below each function are its callers."],
  [
    "collapsed recursion",
    "A function appears once on each path, where it is first entered. What its deeper calls do is drawn below the frames in between.",
  ],
  ["inlined", "The compiler put the function's body into its caller. It still has its own frame here."],
  [
    "per operation",
    "Each benchmark is divided by its own count of operations, so the total is one operation of each. Set-up is included.",
  ],
  [
    "within noise",
    "A profile is a sample. A change of less than three standard deviations of that sampling is grey. Machines differ from run to run on top of this.",
  ],
];

const keys: Entry[] = [
  ["1 to 7", "Go to a view"],
  ["/", "Search, by text or regexp"],
  ["Enter; n, N", "In the search box, and outside it: go to the next match; with Shift, to the one before"],
  ["Shift+F, p", "The filters; the next profile"],
  ["f, i, h", "Focus on, ignore or hide the selection"],
  ["c, s, y", "Its callers and callees; its source; copy its name"],
  ["Arrows", "Move among frames, rows or lines; pan the call graph"],
  ["Enter", "Zoom into a frame; open a stub; focus on a box"],
  ["Backspace, 0", "Zoom out a level; zoom out altogether"],
  ["v, r", "Invert the flame graph; collapse its recursion"],
  ["+, −", "Zoom the call graph; Tab moves among its boxes"],
  ["Shift+Arrows, Enter, b", "In a timeline: mark a range; show it; make it the base"],
  ["Escape", "Clear the search, and then the selection"],
  ["Back", "The browser's Back undoes any step"],
];

/** Help explains the terms and the keys, and says where the data is from. */
export class Help {
  readonly element = h("dialog", { class: "help", "aria-label": "Help" });

  constructor(private readonly context: Context) {
    this.element.addEventListener("click", ({ target }) => target === this.element && this.element.close());
  }

  open(section: Section): void {
    const sections: Record<Section, [string, () => Child[]]> = {
      terms: ["Terms", () => [list([...Object.entries(terms), ...otherTerms])]],
      keys: ["Keys", () => [list(keys)]],
      data: ["This data", () => this.data()],
    };
    const names = ["terms", "keys", "data"] as const;
    const choose = (chosen: string): void => this.open(names.find((name) => name === chosen) ?? section);
    const tabs = segments(
      "help",
      "Topic",
      names.map((name) => [name, sections[name][0]]),
      section,
      choose,
    );
    const close = button({ class: "quiet" }, () => this.element.close(), "Close");
    replace(this.element, h("div", {}, h("div", { class: "buttons" }, tabs, close), ...sections[section][1]()));
    if (!this.element.open) this.element.showModal();
    document.getElementById(`help-${section}`)?.focus();
  }

  private data(): Child[] {
    const { session, backend } = this.context;
    const about = (title: string, { name, facts = [] }: About): Child[] => [h("h3", {}, title + name), list(facts)];
    const bullets = (title: string, items: string[]): Child[] =>
      items.length > 0 ? [h("h3", {}, title), h("ul", {}, ...items.map((item) => h("li", {}, item)))] : [];
    return [
      ...(session.before ? [...about("Before: ", session.before), ...about("After: ", session.after)] : about("", session.after)),
      ...(backend instanceof Report
        ? [...bullets("This report leaves out", backend.leftOut), ...bullets("It holds source from", backend.files)]
        : []),
    ];
  }
}

function list(entries: Entry[]): HTMLElement {
  return h("dl", {}, ...entries.flatMap(([term, meaning]) => [h("dt", {}, term), h("dd", {}, meaning)]));
}
