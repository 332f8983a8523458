/** @import { Overview } from "./overview" */

const SYMBOL = /[A-Za-z]\w*/g;
/** Not `input_0`, whose number is its meaning. */
const WORDS = /^[a-z]{3,}(_[a-z]+)+$/i;
/** The ends of int64, which stand for "as far as it goes". */
const ENDLESS = /922337203685477580[78]/g;

/**
 * Gives what writes a shape for a box: without `float32`, and with each symbol cut to its first word, where no other
 * symbol starts with that word.
 * @param {Overview} overview
 * @returns {(text: string) => string}
 */
export function abbreviator({ nodes }) {
  const shapes = new Set(nodes.flatMap(({ outputs }) => outputs.map(({ shape }) => shape?.replace(/^\w+/, "") ?? "")));
  const symbols = [...new Set([...shapes].flatMap((shape) => shape.match(SYMBOL) ?? []))];
  const first = (/** @type {string} */ symbol) => symbol.split("_")[0] ?? symbol;
  const isClear = (/** @type {string} */ symbol) => symbols.filter((one) => first(one) === first(symbol)).length === 1;
  const short = new Map(symbols.filter((one) => WORDS.test(one) && isClear(one)).map((one) => [one, first(one)]));
  return (text) =>
    text
      .replace(/^float32(?=\[)/, "")
      .replace(ENDLESS, "∞")
      .replace(SYMBOL, (symbol) => short.get(symbol) ?? symbol);
}
