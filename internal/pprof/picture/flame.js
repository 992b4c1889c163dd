// @ts-check
// Adds zoom and search to the flame graph that it is part of, and fits that to
// the window. Text from the file is only ever set as textContent.
(() => {
  "use strict";
  const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
  const area = /** @type {SVGGElement} */ (svg.querySelector("#frames"));
  const [margin, toolbarHeight, padding, letter] =
    ["margin", "toolbar", "padding", "letter"].map((key) => Number(area.dataset[key]));
  const matchColor = "#f08cf0";

  // In preorder: what a frame calls follows it, up to the next that is no deeper.
  const frames = [.../** @type {HTMLCollectionOf<SVGGElement>} */ (area.children)].map((group) => {
    const rect = /** @type {SVGRectElement} */ (group.querySelector("rect"));
    return {
      group,
      rect,
      text: /** @type {SVGTextElement} */ (group.querySelector("text")),
      tooltip: group.querySelector("title")?.textContent ?? "",
      color: rect.getAttribute("fill") ?? "",
      name: group.dataset.name ?? "",
      depth: Number(group.dataset.depth),
      left: Number(group.dataset.left),
      width: Number(group.dataset.width),
    };
  });
  if (frames.length === 0) return;
  let focus = 0;

  /** @template {keyof HTMLElementTagNameMap} T @param {T} tag @param {string} style */
  function element(tag, style) {
    const made = /** @type {HTMLElementTagNameMap[T]} */ (document.createElementNS("http://www.w3.org/1999/xhtml", tag));
    made.style.cssText = style;
    return made;
  }
  const search = element("input", "font:inherit;width:22em");
  search.placeholder = "Search (regexp): press /";
  search.setAttribute("aria-label", "Search");
  const reset = element("button", "font:inherit");
  reset.textContent = "Reset";
  const matched = element("output", "font-weight:bold");
  const details = element("span", "flex:1;overflow:hidden;text-overflow:ellipsis;color:#555");
  const hint = (details.textContent = "Click a frame to zoom in; Esc resets.");
  const row = element("div", "display:flex;gap:8px;align-items:center;height:100%;white-space:nowrap");
  row.append(search, reset, matched, details);
  const toolbar = document.createElementNS("http://www.w3.org/2000/svg", "foreignObject");
  toolbar.setAttribute("y", String(-toolbarHeight));
  toolbar.setAttribute("height", String(toolbarHeight));
  toolbar.append(row);
  area.append(toolbar);

  /** @param {string} character */
  const columns = (character) => (character >= "\u2e80" ? 2 : 1);

  /** Returns as much of a name as fits in some pixels. @param {string} name @param {number} pixels */
  function caption(name, pixels) {
    const room = Math.floor((pixels - 2 * padding) / letter);
    let used = 0;
    let start = "";
    for (const character of name) {
      used += columns(character);
      if (used > room) return room < 3 ? "" : start + "…";
      if (used < room) start += character;
    }
    return name;
  }

  /** Returns the indexes of the focus's callers, and the index after its last callee. */
  function family() {
    const callers = new Set();
    for (let i = focus - 1, depth = frames[focus].depth; i >= 0; i--) {
      if (frames[i].depth < depth) {
        callers.add(i);
        depth = frames[i].depth;
      }
    }
    let end = focus + 1;
    while (end < frames.length && frames[end].depth > frames[focus].depth) end++;
    return { callers, end };
  }

  function draw() {
    const full = Math.max(svg.getBoundingClientRect().width - 2 * margin, 1);
    const scale = full / (frames[focus].width || 1);
    const { callers, end } = family();
    toolbar.setAttribute("width", String(full));
    frames.forEach((frame, i) => {
      const isCaller = callers.has(i);
      const shown = isCaller || (focus <= i && i < end);
      frame.group.style.cssText = shown ? `cursor:pointer;opacity:${isCaller ? 0.55 : 1}` : "display:none";
      if (!shown) return;
      const x = isCaller ? 0 : (frame.left - frames[focus].left) * scale;
      const width = isCaller ? full : Math.max(frame.width, 0) * scale;
      frame.rect.setAttribute("x", String(x));
      frame.rect.setAttribute("width", String(width - Math.min(1, width / 4)));
      frame.text.setAttribute("x", String(x + padding));
      frame.text.textContent = caption(frame.name, width);
    });
  }

  /** A query matches as plain text too, since names are full of ( * and [. @param {string} query */
  function matcher(query) {
    try {
      const pattern = new RegExp(query);
      return (/** @type {string} */ text) => text.includes(query) || pattern.test(text);
    } catch {
      return (/** @type {string} */ text) => text.includes(query);
    }
  }

  function highlight() {
    const matches = matcher(search.value);
    let share = 0;
    let countedDepth = Infinity; // of the match that the current frame lies within
    for (const frame of frames) {
      if (frame.depth <= countedDepth) countedDepth = Infinity;
      const isMatch = search.value !== "" && (matches(frame.name) || matches(frame.tooltip));
      frame.rect.setAttribute("fill", isMatch ? matchColor : frame.color);
      if (isMatch && countedDepth === Infinity) {
        share += frame.width;
        countedDepth = frame.depth;
      }
    }
    matched.textContent = search.value && `Frames drawn that match: ${(100 * share).toFixed(2)}% of all`;
  }

  function resetAll() {
    focus = 0;
    search.value = "";
    highlight();
    draw();
  }

  /** @param {Event} event */
  const frameIndex = ({ target }) => frames.findIndex((f) => f.rect === target || f.text === target);

  area.addEventListener("click", (event) => {
    const i = frameIndex(event);
    if (i < 0) return;
    focus = i;
    draw();
  });
  svg.addEventListener("mouseover", (event) => (details.textContent = frames[frameIndex(event)]?.tooltip ?? hint));
  search.addEventListener("input", highlight);
  reset.addEventListener("click", resetAll);
  addEventListener("resize", draw);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      resetAll();
      search.blur();
    } else if (event.key === "/" && event.target !== search) {
      event.preventDefault();
      search.focus();
    }
  });

  svg.removeAttribute("viewBox");
  svg.setAttribute("width", "100%");
  draw();
})();
