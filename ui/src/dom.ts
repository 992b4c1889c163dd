// Elements are only ever built from text nodes, so a name from a profile cannot become markup.

export type Child = Node | string | false | undefined;
export type Attributes = Record<string, string | number | boolean | undefined>;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  return replace(element, ...children);
}

export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<K extends keyof SVGElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[K] {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function replace<E extends Element>(parent: E, ...children: Child[]): E {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
  return parent;
}

/** rebuild replaces children, and leaves the keyboard on the control that has the same id as before. */
export function rebuild(parent: Element, ...children: Child[]): void {
  const focused = parent.contains(document.activeElement) ? document.activeElement?.id : undefined;
  replace(parent, ...children);
  if (focused) document.getElementById(focused)?.focus();
}

export function classes(names: Record<string, boolean | undefined>): string {
  return Object.keys(names)
    .filter((name) => names[name])
    .join(" ");
}

/** styled sets properties one by one, as the page's policy forbids a style attribute. */
export function styled<E extends HTMLElement | SVGElement>(element: E, properties: Record<string, string>): E {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

/** meter gives an element a bar behind its content, of a share from 0 to 1. */
export function meter<E extends HTMLElement>(element: E, share: number): E {
  element.classList.add("meter");
  return styled(element, { "--share": `${Math.min(100, Math.abs(share || 0) * 100).toFixed(1)}%` });
}

export function button(attributes: Attributes, act: (event: MouseEvent) => void, ...children: Child[]): HTMLButtonElement {
  const element = h("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", act);
  return element;
}

export type Choice = [value: string, label: string];

export function select(
  id: string,
  label: string,
  choices: Choice[],
  chosen: string,
  choose: (value: string) => void,
): HTMLElement {
  const element = h(
    "select",
    { id },
    ...choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
  element.addEventListener("change", () => choose(element.value));
  return h("label", { class: "field" }, label, element);
}

export function segments(
  id: string,
  label: string,
  choices: Choice[],
  chosen: string,
  choose: (value: string) => void,
): HTMLElement {
  const segment = ([value, text]: Choice): HTMLElement =>
    button({ id: `${id}-${value}`, "aria-pressed": String(value === chosen) }, () => choose(value), text);
  return h("div", { class: "segments", role: "group", "aria-label": label }, ...choices.map(segment));
}

/** onKeys runs the action for a key that is pressed without Ctrl, Alt or Command. */
export function onKeys(element: HTMLElement | SVGElement, actions: Record<string, (event: KeyboardEvent) => void>): void {
  const target: GlobalEventHandlers = element;
  target.addEventListener("keydown", (event) => {
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    action(event);
  });
}

/** place puts a floating element by a point of the window, on whichever side has room. */
export function place(element: HTMLElement, x: number, y: number, gap = 0): void {
  const { offsetWidth: width, offsetHeight: height } = element;
  const top = y + gap + height > innerHeight ? y - gap - height : y + gap;
  styled(element, { left: `${Math.max(4, Math.min(x + gap, innerWidth - width - 8))}px`, top: `${Math.max(4, top)}px` });
}
