// Panning and zooming a scene, by mouse, wheel and fingers.

const LARGEST = 2.5;
const LEGIBLE = 0.75; // the least scale at which a picture first shows whole
const FOLLOWABLE = 0.6; // the least at which it is better to see the ends than to read with ease
const READABLE = 0.9; // the scale at which it first shows in part
const MARGIN = 28;
const SLACK = 5; // pixels that a pointer may move and still click

const clamp = (n, low, high) => Math.min(Math.max(n, low), high);
const middle = (box) => ({ x: box.left + box.width / 2, y: box.top + box.height / 2 });

function bounds(elements) {
  const boxes = elements.map((each) => each.getBoundingClientRect());
  const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
  const far = (side) => Math.max(...boxes.map((box) => box[side]));
  return new DOMRect(left, top, far("right") - left, far("bottom") - top);
}

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  size = { width: 1, height: 1 };
  layer = null;

  constructor(frame) {
    this.frame = frame;
    this.#followPointers();
    frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** Another scene takes the place of the last. */
  hold(layer, size) {
    Object.assign(this, { layer, size });
    this.#paint();
  }

  /** Some of the scene always stays in sight. */
  panBy(dx, dy) {
    const { clientWidth, clientHeight } = this.frame;
    this.x = clamp(
      this.x + dx,
      2 * MARGIN - this.size.width * this.scale,
      clientWidth - 2 * MARGIN,
    );
    this.y = clamp(
      this.y + dy,
      2 * MARGIN - this.size.height * this.scale,
      clientHeight - 2 * MARGIN,
    );
    this.#paint();
  }

  /** `point` is in the window's pixels, and stays where it is. */
  zoomBy(factor, point) {
    const frame = this.frame.getBoundingClientRect();
    const { x, y } = point ?? middle(frame);
    const scale = clamp(this.scale * factor, Math.min(this.#fitting(), 0.3), LARGEST);
    const growth = scale / this.scale - 1;
    this.scale = scale;
    this.panBy((this.x - x + frame.left) * growth, (this.y - y + frame.top) * growth);
  }

  fit(scale = this.#fitting()) {
    this.scale = scale;
    this.x = (this.frame.clientWidth - this.size.width * scale) / 2;
    this.y = (this.frame.clientHeight - this.size.height * scale) / 2;
    this.#paint();
  }

  /**
   * Shows the most that can be read: all of it, the `path` (a list of boxes), the path as far as
   * `element`, or what lies around that.
   */
  begin(element, path) {
    if (this.#fitting() >= LEGIBLE || !element) return this.fit();
    this.fit(READABLE);
    const frame = this.frame.getBoundingClientRect();
    const { right } = element.getBoundingClientRect();
    const before = path.filter((each) => each.getBoundingClientRect().left < right);
    const choices = path.length ? [path, [...before, element]] : [[this.layer]];
    const scaleFor = (boxes) => {
      const { width, height } = bounds(boxes);
      const room = Math.min((frame.width - MARGIN) / width, (frame.height - MARGIN) / height);
      return READABLE * Math.min(room, 1);
    };
    const best = choices.find((boxes) => scaleFor(boxes) >= FOLLOWABLE);
    if (best) this.fit(scaleFor(best));

    const region = bounds(best ?? choices.at(-1));
    const [from, to] = [middle(element.getBoundingClientRect()), middle(frame)];
    const shift = (axis, near, far, length) =>
      region[length] > frame[length] - MARGIN + 1
        ? clamp(
            to[axis] - from[axis],
            frame[far] - MARGIN - region[far],
            frame[near] + MARGIN - region[near],
          )
        : to[axis] - middle(region)[axis];
    this.panBy(shift("x", "left", "right", "width"), shift("y", "top", "bottom", "height"));
  }

  /** Moves no further than it must. Of something too large, the top left corner shows. */
  reveal(element) {
    const [frame, box] = [this.frame, element].map((each) => each.getBoundingClientRect());
    const shift = (near, far) =>
      Math.max(frame[near] + MARGIN - box[near], Math.min(0, frame[far] - MARGIN - box[far]));
    this.panBy(shift("left", "right"), shift("top", "bottom"));
  }

  #fitting() {
    const { clientWidth, clientHeight } = this.frame;
    const scales = [
      (clientWidth - MARGIN) / this.size.width,
      (clientHeight - MARGIN) / this.size.height,
    ];
    return clamp(Math.min(...scales), 0.001, 1.15);
  }

  #paint() {
    const { clientWidth, clientHeight } = this.frame;
    const isWhole =
      this.size.width * this.scale <= clientWidth + MARGIN &&
      this.size.height * this.scale <= clientHeight + MARGIN;
    this.frame.parentElement?.classList.toggle("partial", !isWhole);
    this.layer?.setAttribute("transform", `translate(${this.x} ${this.y}) scale(${this.scale})`);
  }

  #wheel(event) {
    // In a page that scrolls, the wheel is the page's until the picture is clicked.
    const pageScrolls = document.documentElement.scrollHeight > innerHeight + 1;
    if (pageScrolls && !event.ctrlKey && !this.frame.contains(document.activeElement)) return;
    event.preventDefault();
    const unit = event.deltaMode ? 20 : 1;
    const rate = event.ctrlKey ? 0.01 : 0.002; // a pinch on a trackpad comes as small turns with Ctrl
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.panBy(-event.deltaX * unit, 0);
    else
      this.zoomBy(Math.exp(clamp(-event.deltaY * unit * rate, -0.4, 0.4)), {
        x: event.clientX,
        y: event.clientY,
      });
  }

  #followPointers() {
    const { frame } = this;
    const pointers = new Map();
    let dragged = false;
    const at = (event) => ({ x: event.clientX, y: event.clientY });
    const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

    frame.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      if (event.isPrimary) pointers.clear();
      dragged = pointers.size > 0;
      pointers.set(event.pointerId, at(event));
    });
    frame.addEventListener("pointermove", (event) => {
      const [last, now] = [pointers.get(event.pointerId), at(event)];
      if (!last || !event.buttons || (!dragged && distance(last, now) < SLACK)) return;
      dragged = true;
      frame.setPointerCapture(event.pointerId);
      const other = [...pointers.values()].find((each) => each !== last);
      pointers.set(event.pointerId, now);
      if (!other) return this.panBy(now.x - last.x, now.y - last.y);
      this.panBy((now.x - last.x) / 2, (now.y - last.y) / 2);
      this.zoomBy(distance(now, other) / (distance(last, other) || 1), {
        x: (now.x + other.x) / 2,
        y: (now.y + other.y) / 2,
      });
    });
    for (const type of ["pointerup", "pointercancel"]) {
      frame.addEventListener(type, (event) => pointers.delete(event.pointerId));
    }
    frame.addEventListener(
      "click",
      (event) => dragged && event.detail && event.stopImmediatePropagation(),
      true,
    );
  }
}
