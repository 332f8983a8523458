import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import type { Box, Layout, Point } from "./layout";

const MARGIN = 24;
const READABLE = 0.9;
const SMALLEST = 0.01;

/** Which part of the drawing is in sight. The wheel scrolls, as in the editor, and zooms with Ctrl. */
export class Viewport {
  private readonly zoom = zoom<SVGSVGElement, unknown>().scaleExtent([SMALLEST, 3]).clickDistance(4);

  constructor(private readonly canvas: SVGSVGElement) {
    this.zoom.on("zoom", ({ transform }: D3ZoomEvent<SVGSVGElement, unknown>) =>
      select("#scene").attr("transform", transform.toString()),
    );
    select(canvas).call(this.zoom).on("dblclick.zoom wheel.zoom", null);
    canvas.addEventListener("wheel", (event) => this.turn(event), { passive: false });
  }

  scaleBy(factor: number, around?: [number, number]): void {
    this.zoom.scaleBy(select(this.canvas), factor, around);
  }

  fit(bounds: Box): void {
    this.centre(bounds, this.scaleToFit(bounds));
  }

  /** The whole graph if it can be read so, or else the part around `interest`. */
  open(bounds: Box, interest: Box): void {
    const scale = Math.max(this.scaleToFit(bounds), READABLE);
    const within = (wish: number, size: number, room: number) => {
      const half = (room / 2 - MARGIN) / scale;
      return size <= 2 * half + 1 ? size / 2 : Math.min(Math.max(wish, half), size - half);
    };
    const { clientWidth, clientHeight } = this.canvas;
    this.centre(
      { x: within(interest.x, bounds.width, clientWidth), y: within(interest.y, bounds.height, clientHeight) },
      scale,
    );
  }

  /** Moves only if the box is not in sight. */
  reveal(box: Box): void {
    if (!this.shows(box)) this.centre(box, Math.max(this.transform.k, READABLE));
  }

  /** After a new layout, leaves the selected node, or else the middle one, where it was on the screen. */
  hold(before: Layout, after: Layout, selected: string | null): boolean {
    const [x, y] = this.transform.invert([this.canvas.clientWidth / 2, this.canvas.clientHeight / 2]);
    let best: { distance: number; old: Box; now: Box } | undefined;
    for (const [id, old] of before.boxes) {
      const now = after.boxes.get(id);
      const distance = id === selected && this.shows(old) ? -1 : Math.hypot(old.x - x, old.y - y);
      if (now && distance < (best?.distance ?? Infinity)) best = { distance, old, now };
    }
    if (best) this.zoom.translateBy(select(this.canvas), best.old.x - best.now.x, best.old.y - best.now.y);
    return best !== undefined;
  }

  private get transform() {
    return zoomTransform(this.canvas);
  }

  private shows(box: Box): boolean {
    const [x, y] = this.transform.apply([box.x, box.y]);
    return x > 0 && x < this.canvas.clientWidth && y > 0 && y < this.canvas.clientHeight;
  }

  private scaleToFit({ width, height }: Box): number {
    const { clientWidth, clientHeight } = this.canvas;
    return Math.max(SMALLEST, Math.min(1, (clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height));
  }

  private centre({ x, y }: Point, scale: number): void {
    const middle = zoomIdentity.translate(this.canvas.clientWidth / 2, this.canvas.clientHeight / 2);
    this.zoom.transform(select(this.canvas), middle.scale(scale).translate(-x, -y));
  }

  private turn(event: WheelEvent): void {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) {
      const { left, top } = this.canvas.getBoundingClientRect();
      const step = Math.max(-0.3, Math.min(0.3, -event.deltaY / 100));
      this.scaleBy(2 ** step, [event.clientX - left, event.clientY - top]);
    } else {
      this.zoom.translateBy(select(this.canvas), -event.deltaX / this.transform.k, -event.deltaY / this.transform.k);
    }
  }
}
