import type { GraphEdge, GraphNode } from "../src/protocol";

const MAX_LENGTH = 40;
const MAX_CONSTANTS = 3;
/** So that a problem does not show by its colour alone. */
const MARKS = { error: "✕ ", warning: "! ", information: "", hint: "" };

export interface Line {
  kind: "name" | "op" | "constant";
  text: string;
}

/** Long names differ at their ends: `encoder/layer_3/attention/MatMul`. */
function shorten(text: string): string {
  return text.length > MAX_LENGTH ? `…${text.slice(1 - MAX_LENGTH)}` : text;
}

function describe({ name, shape }: { name: string; shape: string | null }): string {
  return `${name} ${shape ?? "?"}`;
}

export function nodeLines({ name, op, role, severity, constants }: GraphNode): Line[] {
  const listed = constants.length > MAX_CONSTANTS ? constants.slice(0, MAX_CONSTANTS - 1) : constants;
  const texts = listed.map((constant) => shorten(describe(constant)));
  if (listed !== constants) texts.push(`and ${constants.length - listed.length} more constants`);
  return [
    { kind: "name", text: shorten(name) },
    { kind: "op", text: (severity ? MARKS[severity] : "") + shorten(op || role) },
    ...texts.map((text): Line => ({ kind: "constant", text })),
  ];
}

export function nodeTooltip({ name, op, role, message, constants }: GraphNode): string {
  return [`${name} (${op || role})`, ...constants.map(describe), ...(message ? [message] : [])].join("\n");
}

export function edgeLabel({ shape }: GraphEdge): string {
  return shape && shape.length > 2 * MAX_LENGTH ? `${shape.slice(0, 2 * MAX_LENGTH)}…` : (shape ?? "");
}

export const edgeTooltip = describe;
