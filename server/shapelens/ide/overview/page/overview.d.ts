// What ../data.py gives, and what passes between the page and its host. Nodes and groups are referred to by index.

/** A line and a character. A file of HTML has no text to point at. */
export type At = [number, number] | null;

export interface GraphNode {
  /** Follows the name, so it survives edits. */
  id: string;
  name: string;
  op: string;
  kind: "input" | "output" | "constant" | "product" | "window" | "dims" | "";
  at: At;
  suspect: boolean;
  attributes: [string, string][];
  weights: [string, string][];
  inputs: { name: string; shape: string | null; node: number | null; port: number | null }[];
  outputs: { name: string; port: number; shape: string | null; value: string | null }[];
  /** A constant or shape arithmetic, which is seen in its `host`. The fields after that are for the other nodes. */
  folded?: true;
  host?: number | null;
  group?: number | null;
  label?: string;
  note?: string;
  code?: string | null;
}

export interface Group {
  id: string;
  label: string;
  parent: number | null;
  repeats: number;
}

export interface Remark {
  message: string;
  node: number | null;
  at: At;
}

export interface Problem extends Remark {
  severity: "error" | "warning" | "information";
  /** The likeliest cause comes first. */
  related: Remark[];
}

export interface Overview {
  name: string;
  /** Each comes after its sources, except on a cycle. */
  nodes: GraphNode[];
  /** Each comes after its parent. */
  groups: Group[];
  problems: Problem[];
}

export type ToPage =
  | { type: "graph"; uri: string; graph: Overview; selected: number | null; tried: string }
  | { type: "select"; node: number | null }
  | { type: "notice"; text: string };

/** A node is revealed by its id, since the text may have changed. */
export type FromPage = { type: "ready" } | { type: "reveal"; id?: string; at: At } | { type: "clearTried" };
