// The server's additions to LSP, as docs/server.md describes them.

export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export type Phase = "train" | "test";

/** What `shapelens/setOptions` lays over a document's settings. */
export interface Tried {
  inputs: string[];
  phase: Phase | null;
  scale: string | null;
}

export interface GraphInput {
  name: string;
  shape: string;
  spec: string;
}

export interface Status {
  uri: string;
  dialect: string | null;
  phase: Phase;
  scale: string | null;
  scales: string[];
  errors: number;
  warnings: number;
  inputs: GraphInput[];
}

export interface GraphNode {
  id: string;
  name: string;
  op: string;
  role: "operator" | "input" | "output" | "constant";
  selectionRange: Range;
  severity: "error" | "warning" | "information" | "hint" | null;
  message: string | null;
  suspect: boolean;
  constants: { name: string; shape: string | null }[];
}

export interface GraphEdge {
  source: string;
  target: string;
  name: string;
  shape: string | null;
  suspect: boolean;
}

export interface Graph {
  version: number;
  name: string;
  total: number;
  selected: string | null;
  nodes: GraphNode[];
  edges: GraphEdge[];
}

export interface Requests {
  "shapelens/setOptions": { params: Tried & { uri: string }; result: { errors: string[] } };
  "shapelens/graph": { params: { uri: string; position?: Position; limit?: number }; result: Graph | null };
}
