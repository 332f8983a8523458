/** @import { Box } from "./layout.js" */
import { part } from "./elements.js";

const MARGIN = 16;
const READABLE = 0.8;
const SMALLEST = 0.01;
const LARGEST = 3;
/** A press that moves further is no click. */
const DRAG = 4;

/** Which part of the drawing is in sight. The wheel scrolls, as in the editor, and zooms with Ctrl. */
export class Viewport {
  #pane = part("pane");
  #x = 0;
  #y = 0;
  #scale = 1;

  constructor() {
    this.#pane.addEventListener("wheel", (event) => this.#turn(event), { passive: false });
    this.#pane.addEventListener("pointerdown", (event) => this.#drag(event));
  }

  /** @param {number} factor */
  scaleBy(factor, x = this.#pane.clientWidth / 2, y = this.#pane.clientHeight / 2) {
    const scale = Math.min(LARGEST, Math.max(SMALLEST, this.#scale * factor));
    this.#set(x - ((x - this.#x) * scale) / this.#scale, y - ((y - this.#y) * scale) / this.#scale, scale);
  }

  /** @param {Box} bounds */
  fits(bounds) {
    return this.#scaleToFit(bounds) >= READABLE;
  }

  /** @param {Box} bounds */
  fit(bounds) {
    this.#centre(bounds, this.#scaleToFit(bounds));
  }

  /**
   * The whole graph if it can be read so, or else from its first box on.
   * @param {Box} bounds
   * @param {Box} first
   */
  open(bounds, first) {
    const scale = Math.max(this.#scaleToFit(bounds), READABLE);
    this.#centre(bounds, scale);
    if (this.#y < MARGIN) this.#set(this.#x, MARGIN, scale);
    this.reveal(first);
  }

  /**
   * Brings a box into sight at a size that can be read, and moves no more than it must.
   * @param {Box} box
   */
  reveal(box) {
    const { clientWidth, clientHeight } = this.#pane;
    const [width, height] = [box.width * this.#scale, box.height * this.#scale];
    const [left, top] = [this.#x + box.x * this.#scale - width / 2, this.#y + box.y * this.#scale];
    const isAway = left > clientWidth || left + width < 0 || top > clientHeight || top + height < 0;
    if (this.#scale < READABLE || isAway) {
      this.#centre(box, this.#scale < READABLE ? 1 : this.#scale);
      return;
    }
    const across = width > clientWidth ? 0 : Math.max(-left, Math.min(0, clientWidth - left - width));
    const down = Math.max(MARGIN - top, Math.min(0, clientHeight - MARGIN - top - height));
    this.#set(this.#x + across, this.#y + down, this.#scale);
  }

  /**
   * After a new layout, leaves a box where it was on the screen.
   * @param {Box} before
   * @param {Box} after
   */
  hold(before, after) {
    this.#set(this.#x + (before.x - after.x) * this.#scale, this.#y + (before.y - after.y) * this.#scale, this.#scale);
  }

  /**
   * From the middle of the pane.
   * @param {Box} box
   */
  distanceTo({ x, y }) {
    const { clientWidth, clientHeight } = this.#pane;
    return Math.hypot(this.#x + x * this.#scale - clientWidth / 2, this.#y + y * this.#scale - clientHeight / 2);
  }

  /** @param {Box} box */
  #scaleToFit({ width, height }) {
    const { clientWidth, clientHeight } = this.#pane;
    return Math.max(SMALLEST, Math.min(1.1, (clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height));
  }

  /**
   * @param {Box} box
   * @param {number} scale
   */
  #centre({ x, y, height }, scale) {
    this.#set(this.#pane.clientWidth / 2 - x * scale, this.#pane.clientHeight / 2 - (y + height / 2) * scale, scale);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} scale
   */
  #set(x, y, scale) {
    [this.#x, this.#y, this.#scale] = [x, y, scale];
    part("scene").setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  }

  /** @param {WheelEvent} event */
  #turn(event) {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) {
      const { left, top } = this.#pane.getBoundingClientRect();
      const step = Math.max(-0.3, Math.min(0.3, -event.deltaY / 100));
      this.scaleBy(2 ** step, event.clientX - left, event.clientY - top);
    } else this.#set(this.#x - event.deltaX, this.#y - event.deltaY, this.#scale);
  }

  /** @param {PointerEvent} press */
  #drag(press) {
    const [x, y] = [this.#x, this.#y];
    this.#pane.onpointermove = ({ buttons, clientX, clientY, pointerId }) => {
      const [across, down] = [clientX - press.clientX, clientY - press.clientY];
      if (buttons !== 1) this.#pane.onpointermove = null;
      // With the pointer captured, the click goes to the pane and not to a box.
      else if (Math.hypot(across, down) > DRAG) this.#pane.setPointerCapture(pointerId);
      if (this.#pane.hasPointerCapture(pointerId)) this.#set(x + across, y + down, this.#scale);
    };
  }
}
