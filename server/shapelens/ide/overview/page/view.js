/** @import { FromPage, Overview, Problem, Remark, ToPage } from "./overview" */
/** @import { Item } from "./tree.js" */
import { Drawing } from "./draw.js";
import { counted, part, writeFrame } from "./elements.js";
import { layOut } from "./layout.js";
import { firstOpen, OpenGroups } from "./opening.js";
import { Panel } from "./panel.js";
import { Search } from "./search.js";
import { Tree } from "./tree.js";
import { Viewport } from "./viewport.js";

const ZOOM_STEP = 1.3;

/** The whole page. Its host gives it messages, and hears what the user asks of the text. */
export class View {
  #tree = new Tree({ name: "", nodes: [], groups: [], problems: [] });
  #open = new OpenGroups(new Set());
  #file = "";
  /** The id of the node at the text's cursor. @type {string | undefined} */
  #cursor;
  /** @type {Item | undefined} */
  #selected;
  /** @type {Problem | undefined} */
  #followed;
  /** @type {Drawing | undefined} */
  #drawing;
  #send;
  #viewport;
  #search;
  #panel;

  /** @param {(message: FromPage) => void} send */
  constructor(send) {
    writeFrame();
    this.#send = send;
    this.#viewport = new Viewport();
    this.#search = new Search((item) => this.#select(item));
    this.#panel = new Panel(
      (item) => this.#pick(item),
      (remark) => this.#visit(remark),
    );
    part("zoom-in").onclick = () => this.#viewport.scaleBy(ZOOM_STEP);
    part("zoom-out").onclick = () => this.#viewport.scaleBy(1 / ZOOM_STEP);
    part("fit").onclick = () => {
      if (this.#drawing) this.#viewport.fit(this.#drawing.layout.bounds);
    };
    part("collapse").onclick = () => this.#startOver();
    part("errors").onclick = () => this.#nextProblem();
    part("clear-tried").onclick = () => send({ type: "clearTried" });
    document.addEventListener("keydown", ({ key }) => {
      if (key === "Escape") this.#select(undefined);
    });
  }

  /** @param {ToPage} message */
  receive(message) {
    document.body.classList.toggle("empty", message.type === "notice");
    part("notice").textContent = message.type === "notice" ? message.text : "";
    if (message.type === "graph") {
      part("trial").hidden = !message.tried;
      part("tried").textContent = `Trying ${message.tried}`;
      this.#show(`${message.uri}\n${message.graph.name}`, message.graph);
    }
    if (message.type !== "notice") this.#follow(message.type === "graph" ? message.selected : message.node);
  }

  /** The errors, or without any the warnings. */
  get #gravest() {
    const of = (/** @type {string} */ wanted) => this.#tree.overview.problems.filter((one) => one.severity === wanted);
    return of("error").length ? of("error") : of("warning");
  }

  /**
   * @param {string} file
   * @param {Overview} overview
   */
  #show(file, overview) {
    const isSameFile = file === this.#file;
    const tree = (this.#tree = new Tree(overview));
    this.#file = file;
    this.#followed = undefined;
    this.#search.update(tree, isSameFile);
    const [drawn, severity] = [tree.root.leaves.length, this.#gravest[0]?.severity];
    const folded = tree.nodes.length - drawn;
    part("extent").textContent = counted(drawn, "node") + (folded ? `, ${folded.toLocaleString("en")} folded` : "");
    const textContent = counted(this.#gravest.length, severity ?? "");
    Object.assign(part("errors"), { hidden: !severity, className: severity, textContent });
    if (isSameFile) {
      this.#selected = tree.nodes.find(({ id }) => id === this.#selected?.id);
      this.#redraw(tree.drawnFor(this.#selected));
      this.#panel.show(tree, this.#selected);
    } else {
      this.#cursor = undefined;
      this.#startOver();
      const error = this.#gravest.find((problem) => problem.severity === "error");
      if (error) this.#select(tree.at(error.node), error);
    }
  }

  #startOver() {
    this.#select(undefined);
    this.#open = new OpenGroups(firstOpen(this.#tree, (bounds) => this.#viewport.fits(bounds)));
    const { bounds, boxes } = this.#redraw(undefined);
    this.#viewport.open(bounds, [...boxes.values()].find(({ y }) => y === 0) ?? bounds);
  }

  /**
   * Leaves `anchor`, or else the box in the middle, where it was on the screen.
   * @param {Item | undefined} anchor
   */
  #redraw(anchor) {
    const before = new Map([...(this.#drawing?.layout.boxes ?? [])].map(([{ id }, box]) => [id, box]));
    const layout = layOut(this.#tree, this.#open.ids);
    this.#drawing = new Drawing(layout, (item) => this.#pick(item));
    this.#drawing.select(this.#tree.drawnFor(this.#selected));
    const kept = [...layout.boxes].flatMap(([item, now]) => {
      const old = before.get(item.id);
      return old ? [{ old, now, distance: item === anchor ? -1 : this.#viewport.distanceTo(old) }] : [];
    });
    const [nearest] = kept.sort((a, b) => a.distance - b.distance);
    if (nearest) this.#viewport.hold(nearest.old, nearest.now);
    else this.#viewport.open(layout.bounds, { ...layout.bounds, height: 0 });
    return layout;
  }

  /**
   * While the cursor stays in one node, the user is free to look elsewhere.
   * @param {number | null} index
   */
  #follow(index) {
    const item = this.#tree.at(index);
    if (item && item.id !== this.#cursor && item !== this.#selected) this.#select(item);
    this.#cursor = item?.id;
  }

  /**
   * @param {Item | undefined} item
   * @param {Problem} [followed]
   */
  #select(item, followed) {
    [this.#selected, this.#followed] = [item, followed];
    this.#panel.show(this.#tree, item, followed);
    part("panel").scrollTop = 0;
    const drawn = this.#tree.drawnFor(item);
    if (drawn && this.#open.visit(drawn)) this.#redraw(drawn);
    this.#drawing?.select(drawn);
    const box = drawn && this.#drawing?.layout.boxes.get(drawn);
    if (box) this.#viewport.reveal(box);
  }

  /** @param {Item | undefined} item */
  #pick(item) {
    if (item?.group) {
      this.#open.toggle(item);
      const box = this.#redraw(item).boxes.get(item);
      if (box?.isOpen) this.#viewport.reveal(box);
      this.#drawing?.elements.get(item)?.focus({ preventScroll: true });
      return;
    }
    this.#open.keep();
    this.#select(item);
    if (item?.node) this.#send({ type: "reveal", id: item.id, at: item.node.at });
  }

  #nextProblem() {
    const problems = this.#gravest;
    const next = problems[(problems.findIndex((problem) => problem === this.#followed) + 1) % problems.length];
    if (next) this.#visit(next, next);
  }

  /** @param {Remark} remark */
  #visit(remark, problem = this.#tree.overview.problems.find((one) => [one, ...one.related].includes(remark))) {
    this.#select(this.#tree.at(remark.node), problem);
    this.#send({ type: "reveal", at: remark.at });
  }
}
