// Keyboard access to a drawing. One box at a time is in the order of Tab, with its controls and
// columns. The arrows go from box to box, and from column to column.

export const PARTS = ".hw-control, .hw-column, .hw-node";
const WAYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export const wayOf = (event) => WAYS[event.key];

export function label(svg) {
  for (const part of svg.querySelectorAll(PARTS)) {
    // A button may not hold other buttons.
    part.setAttribute("role", part.querySelector(PARTS) ? "group" : "button");
    part.setAttribute("aria-label", part.dataset.label);
    part.setAttribute("tabindex", -1);
  }
}

export function makeCurrent(part) {
  const node = part.closest(".hw-node");
  const column = part.closest(".hw-column") ?? node.querySelector(".hw-column");
  for (const stop of node.ownerSVGElement.querySelectorAll("[tabindex='0']"))
    stop.setAttribute("tabindex", -1);
  for (const stop of [node, column, ...node.querySelectorAll(".hw-control")])
    stop?.setAttribute("tabindex", 0);
}

export function edgesOf(node) {
  const ids = [node, ...node.querySelectorAll(".hw-column")].map((each) =>
    CSS.escape(each.dataset.id),
  );
  const selector = ids.map((id) => `[data-source="${id}"], [data-target="${id}"]`).join();
  return [...node.ownerSVGElement.querySelectorAll(selector)];
}

/** What an arrow leads to. Sideways, a box that is joined to this one comes first. */
export function neighbour(part, [dx, dy]) {
  const node = part.closest(".hw-node");
  if (part.matches(".hw-column") && dy) {
    const columns = [...node.querySelectorAll(".hw-column")];
    return columns[columns.indexOf(part) + dy] ?? (dy < 0 ? node : null);
  }
  const joined = new Set(edgesOf(node).flatMap(({ dataset }) => [dataset.source, dataset.target]));
  const from = node.getBoundingClientRect();
  let [best, least] = [null, Infinity];
  for (const other of node.ownerSVGElement.querySelectorAll(".hw-node")) {
    const to = other.getBoundingClientRect();
    const x = (to.left + to.right - from.left - from.right) / 2;
    const y = (to.top + to.bottom - from.top - from.bottom) / 2;
    const ahead = x * dx + y * dy;
    if (ahead < (dx ? from.width : from.height) / 2) continue;
    const cost = ahead + Math.abs(dx ? y : 8 * x) + (dx && !joined.has(other.dataset.id) ? 1e6 : 0);
    if (cost < least) [best, least] = [other, cost];
  }
  return best;
}
