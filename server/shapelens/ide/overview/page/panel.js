/** @import { Problem, Remark } from "./overview" */
/** @import { Item, Tree } from "./tree.js" */
import { html, part } from "./elements.js";
import { nameOf } from "./labels.js";

const MAX_ENTRIES = 200;

/**
 * @param {string} text
 * @param {() => void} follow
 */
function link(text, follow) {
  return Object.assign(html("button", "link", text), { onclick: follow });
}

/**
 * @param {string} title
 * @param {(Node | string)[][]} entries
 */
function section(title, entries) {
  if (!entries.length) return [];
  const more = entries.length > MAX_ENTRIES ? [[`and ${entries.length - MAX_ENTRIES} more`]] : [];
  const items = [...entries.slice(0, MAX_ENTRIES), ...more].map((entry) => html("li", "", ...entry));
  const list = html("ul", "", ...items);
  list.ariaLabel = title;
  return [html("h3", "", title), list];
}

/** @param {{ shape: string | null, value?: string | null }} [tensor] */
function typed(tensor) {
  return html("code", "", (tensor?.shape ?? "unknown") + (tensor?.value ? ` = ${tensor.value}` : ""));
}

/** All about the selected node, with links to its neighbours and to the causes of its problems. */
export class Panel {
  /**
   * @param {(item: Item | undefined) => void} onPick
   * @param {(remark: Remark) => void} onRemark
   */
  constructor(onPick, onRemark) {
    this.onPick = onPick;
    this.onRemark = onRemark;
  }

  /**
   * @param {Tree} tree
   * @param {Item | undefined} item
   * @param {Problem} [followed] stays in view while its causes are visited
   */
  show(tree, item, followed) {
    const problems = new Set([...(followed ? [followed] : []), ...(item?.problems ?? [])]);
    const close = Object.assign(
      link("✕", () => this.onPick(undefined)),
      { id: "close", ariaLabel: "Close" },
    );
    const told = [...problems].map((problem) => this.#problem(tree, problem));
    const [title, ...rest] = item ? this.#details(tree, item) : [];
    part("panel").hidden = !item && !followed;
    part("panel").replaceChildren(close, title ?? "", ...told, ...rest);
  }

  /**
   * @param {Tree} tree
   * @param {Problem} problem
   */
  #problem(tree, problem) {
    const [own, ...related] = [problem, ...problem.related].map((remark) => {
      const item = tree.at(remark.node);
      const where = item ? nameOf(item) : remark.at && `line ${remark.at[0] + 1}`;
      return html("p", "", ...(where ? [link(where, () => this.onRemark(remark)), ": "] : []), remark.message);
    });
    return html("div", `problem ${problem.severity}`, own ?? "", ...related);
  }

  /**
   * @param {Tree} tree
   * @param {Item} item
   */
  #details(tree, { node, uses }) {
    if (!node) return [];
    const to = (/** @type {Item | undefined} */ other, /** @type {string} */ text) =>
      other ? link(text, () => this.onPick(other)) : html("span", "", text);
    const host = tree.at(node.host);
    const inputs = node.inputs.map((input) => {
      const source = tree.at(input.node);
      const value = source?.node?.outputs.find(({ port }) => port === input.port)?.value;
      return [to(source, input.name), (input.port ?? 0) < 0 ? "runs first" : typed({ ...input, value })];
    });
    const users = uses.map(({ user, port }) => {
      const output = node.outputs.find((other) => other.port === port);
      return [to(user, nameOf(user)), output ? typed({ shape: output.shape }) : "runs after"];
    });
    const pairs = (/** @type {[string, string][]} */ rows) => rows.map(([key, text]) => [key, html("code", "", text)]);
    return [
      html("h2", "", node.op || node.kind, " ", html("span", "", node.name)),
      ...(node.folded
        ? [html("p", "", ...(host ? ["Folded into ", to(host, nameOf(host))] : ["Nothing reads it"]))]
        : []),
      ...(node.code ? [html("p", "", "Exported from ", html("code", "", node.code))] : []),
      ...section("Attributes", pairs(node.attributes)),
      ...section("Inputs", inputs),
      ...section("Weights", pairs(node.weights)),
      ...section(
        "Outputs",
        node.outputs.map((output) => [output.name, typed(output)]),
      ),
      ...section("Users", users),
    ];
  }
}
