// @ts-check
// Pans and zooms the SVG file that it is part of, by changing its viewBox.
// Drag or use the arrow keys to pan; use the wheel, + and - to zoom; 0 fits all.
(() => {
  "use strict";
  const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
  const { x, y, width, height } = svg.viewBox.baseVal;
  const fitScale = () => Math.min(innerWidth / width, innerHeight / height, 1.5);
  // The point of the drawing in the middle of the window, and pixels per unit.
  const view = { x: 0, y: 0, scale: 1 };

  function show() {
    const w = innerWidth / view.scale;
    const h = innerHeight / view.scale;
    svg.setAttribute("viewBox", `${view.x - w / 2} ${view.y - h / 2} ${w} ${h}`);
  }

  function fit() {
    Object.assign(view, { x: x + width / 2, y: y + height / 2, scale: fitScale() });
    show();
  }

  /** Moves the drawing by some pixels. @param {number} dx @param {number} dy */
  function pan(dx, dy) {
    view.x -= dx / view.scale;
    view.y -= dy / view.scale;
    show();
  }

  /** Zooms about a place in the window, which stays still. @param {number} factor */
  function zoom(factor, clientX = innerWidth / 2, clientY = innerHeight / 2) {
    const dx = clientX - innerWidth / 2;
    const dy = clientY - innerHeight / 2;
    pan(-dx, -dy);
    view.scale = Math.min(Math.max(view.scale * factor, fitScale() / 2), 16);
    pan(dx, dy);
  }

  /** Where each pressed pointer is. @type {Map<number, PointerEvent>} */
  const pressed = new Map();
  /** @param {PointerEvent} a @param {PointerEvent} b */
  const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;

  svg.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    pressed.set(event.pointerId, event);
    svg.setPointerCapture(event.pointerId);
  });
  svg.addEventListener("lostpointercapture", (event) => pressed.delete(event.pointerId));
  svg.addEventListener("pointermove", (event) => {
    const last = pressed.get(event.pointerId);
    if (!last) return;
    const other = [...pressed.values()].find((p) => p !== last);
    if (other) zoom(distance(event, other) / distance(last, other), other.clientX, other.clientY);
    else pan(event.clientX - last.clientX, event.clientY - last.clientY);
    pressed.set(event.pointerId, event);
  });
  svg.addEventListener("dblclick", (event) => zoom(2, event.clientX, event.clientY));
  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), event.clientX, event.clientY);
  }, { passive: false });

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = 80;
    switch (event.key) {
      case "ArrowLeft": pan(step, 0); break;
      case "ArrowRight": pan(-step, 0); break;
      case "ArrowUp": pan(0, step); break;
      case "ArrowDown": pan(0, -step); break;
      case "+": case "=": zoom(1.25); break;
      case "-": zoom(0.8); break;
      case "0": case "Home": case "Escape": fit(); break;
      default: return;
    }
    event.preventDefault();
  });
  addEventListener("resize", show);

  svg.setAttribute("width", "100%");
  svg.setAttribute("height", "100%");
  svg.style.cssText = "background:#fff;cursor:grab;touch-action:none;user-select:none;-webkit-user-select:none";
  fit();
})();
