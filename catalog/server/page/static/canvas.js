// Shows a drawing that the server made, and lets people move about in it and choose its parts.

import { ask, draw, wasGivenUp } from "./api.js";
import { fill, h } from "./dom.js";
import { failure, loading } from "./parts.js";
import { PARTS, edgesOf, label, makeCurrent, neighbour, wayOf } from "./roving.js";
import { Viewport } from "./viewport.js";

const SVG = "http://www.w3.org/2000/svg";
const ZOOM = 1.3;
const STEP = 80;
const HELP =
  "Arrows move the picture, plus and minus zoom, and 0 shows all of it. " +
  "Tab enters it: arrows then go from box to box, and Enter chooses.";

// The only markup that the page ever parses.
const policy = window.trustedTypes?.createPolicy("drawing", { createHTML: (text) => text });
const parse = (text) =>
  new DOMParser().parseFromString(policy?.createHTML(text) ?? text, "image/svg+xml")
    .documentElement;

function legendEntry(entry) {
  const sample = document.createElementNS(SVG, "svg");
  const attributes = {
    class: "hw-drawing",
    viewBox: "-1 -1 34 18",
    width: 34,
    height: 18,
    "aria-hidden": true,
  };
  for (const [name, value] of Object.entries(attributes)) sample.setAttribute(name, value);
  sample.append(entry.querySelector(".hw-sample"));
  return h("li", sample, entry.dataset.label);
}

export class Canvas {
  hasFailed = false;
  #showing = null;
  #svg = null;
  #latest = null;
  #asked = null;
  #anchor = null; // the id of the box that was last used, which stays put when the picture changes

  /** `choose(part, node)` is called with a box, or a column or control of one. */
  constructor(name, choose, nothing = "There is nothing to draw.") {
    this.choose = choose;
    this.nothing = nothing;
    this.frame = h("div.frame.hw-live", {
      tabindex: 0,
      role: "application",
      "aria-label": name,
      "aria-description": HELP,
    });
    this.viewport = new Viewport(this.frame);
    this.cover = h("div.cover");
    this.legend = h("ul.legend", { "aria-label": "Legend" });
    const button = (text, title, onclick) =>
      h("button", { "aria-label": title, title, onclick }, text);
    const zoom = h(
      "div.zoom",
      button("+", "Zoom in", () => this.viewport.zoomBy(ZOOM)),
      button("−", "Zoom out", () => this.viewport.zoomBy(1 / ZOOM)),
      button("Fit", "Fit the whole picture", () => this.viewport.fit()),
    );
    this.element = h(
      "div.canvas",
      h("div.stage", this.frame, this.cover),
      h("div.foot", this.legend, zoom),
    );

    this.frame.addEventListener("click", (event) => this.#use(event.target.closest(PARTS)));
    this.frame.addEventListener("keydown", (event) => this.#key(event));
    this.frame.addEventListener("pointerover", (event) =>
      this.#hover(event.target.closest(".hw-node")),
    );
    this.frame.addEventListener("pointerleave", () => this.#hover(null));
    this.frame.addEventListener("focusin", ({ target }) => {
      if (!target.matches(PARTS)) return;
      makeCurrent(target);
      if (target.matches(":focus-visible")) this.viewport.reveal(target);
    });
  }

  /**
   * Resolves once the picture shows: with `params.picture`, to the whole answer. It resolves to
   * null if that failed, or a later one is wanted.
   */
  show(question, params) {
    const asked = JSON.stringify([question, params]);
    if (asked === this.#asked) return this.#showing;
    this.#asked = asked;
    this.#showing = this.#fetch(question, params);
    return this.#showing;
  }

  /** The next picture shows from its own start. */
  leavePlace() {
    this.#anchor = false;
  }

  find(id) {
    return id ? this.#svg?.querySelector(`[data-id="${CSS.escape(id)}"]`) : null;
  }

  select(part, { reveal = false } = {}) {
    this.#svg?.querySelector(".hw-selected")?.classList.remove("hw-selected");
    part?.classList.add("hw-selected");
    if (part && reveal) this.viewport.reveal(part);
  }

  async #fetch(question, params) {
    this.#latest?.abort();
    const { signal } = (this.#latest = new AbortController());
    this.element.setAttribute("aria-busy", true);
    fill(this.cover, loading());
    let shown = null;
    try {
      const answer = await (params.picture ? ask : draw)(question, params, signal);
      if (signal.aborted) return null;
      this.#replace(parse(answer.picture));
      fill(
        this.cover,
        !this.#svg.querySelector(".hw-node") && h("div.empty", h("p", this.nothing)),
      );
      shown = answer;
    } catch (error) {
      if (signal.aborted || wasGivenUp(error)) return null;
      if (error.status === undefined) reportError(error);
      this.#asked = null;
      fill(
        this.cover,
        failure(error, () => dispatchEvent(new Event("navigated"))),
      );
    }
    this.hasFailed = !shown;
    this.element.setAttribute("aria-busy", false);
    return shown;
  }

  #replace(svg) {
    const anchor =
      this.#anchor === false
        ? null
        : (this.find(this.#anchor) ?? this.#svg?.querySelector(".hw-node.hw-start"));
    this.#anchor ||= null;
    const place = anchor?.getBoundingClientRect();
    const focused = this.#svg?.contains(document.activeElement) && document.activeElement;

    fill(this.legend, [...svg.querySelectorAll(".hw-legend-entry")].map(legendEntry));
    for (const unwanted of svg.querySelectorAll(".hw-legend, .hw-backdrop, :scope > title"))
      unwanted.remove();
    for (const name of ["viewBox", "width", "height", "role", "aria-label"])
      svg.removeAttribute(name);
    const scene = svg.querySelector(".hw-scene");
    const layer = document.createElementNS(SVG, "g");
    scene.replaceWith(layer);
    scene.removeAttribute("transform");
    layer.append(scene);
    label(svg);
    this.viewport.hold(layer, {
      width: Number(scene.dataset.width),
      height: Number(scene.dataset.height),
    });
    this.frame.replaceChildren((this.#svg = svg));

    const heir = this.find(anchor?.dataset.id);
    const current =
      heir ??
      svg.querySelector(".hw-start") ??
      svg.querySelector(".hw-node.hw-lit") ??
      svg.querySelector(".hw-node");
    if (heir) {
      const now = heir.getBoundingClientRect();
      this.viewport.panBy(place.left - now.left, place.top - now.top);
    } else {
      this.viewport.begin(current, [...svg.querySelectorAll(".hw-node.hw-lit")]);
    }
    if (current) makeCurrent(current);
    if (focused) this.#refocus(focused, current);
  }

  #refocus({ dataset }, node) {
    const action = { open: "close", close: "open" }[dataset.action] ?? dataset.action;
    const twin = node?.querySelector(
      action ? `[data-action="${action}"]` : `[data-id="${CSS.escape(dataset.id)}"]`,
    );
    (twin ?? node ?? this.frame).focus({ preventScroll: true });
  }

  #use(part) {
    if (!part) return;
    const node = part.closest(".hw-node");
    this.#anchor = node.dataset.id;
    this.choose(part, node);
  }

  #hover(node) {
    if (node === this.hovered) return;
    this.hovered = node;
    for (const each of this.frame.querySelectorAll(".hw-hover")) each.classList.remove("hw-hover");
    if (node) for (const each of [node, ...edgesOf(node)]) each.classList.add("hw-hover");
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [part, way] = [event.target.closest(PARTS), wayOf(event)];
    if (way && part && !event.shiftKey) neighbour(part, way)?.focus({ preventScroll: true });
    else if (way) this.viewport.panBy(-way[0] * STEP, -way[1] * STEP);
    else if (event.key === "Enter" || event.key === " ") this.#use(part);
    else if (event.key === "+" || event.key === "=") this.viewport.zoomBy(ZOOM);
    else if (event.key === "-") this.viewport.zoomBy(1 / ZOOM);
    else if (event.key === "0") this.viewport.fit();
    else if (event.key === "Escape") this.frame.focus();
    else return;
    event.preventDefault();
  }
}
