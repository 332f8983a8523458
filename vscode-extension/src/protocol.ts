// The server's additions to LSP, as docs/server.md describes them.
import type { Overview } from "./graph/messages";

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
  /** The tried shapes whose input is gone. */
  unfit: string[];
}

export interface Model {
  text: string;
  stamp: string;
  writable: boolean;
}

export interface Requests {
  "shapelens/readModel": { params: { uri: string }; result: Model };
  "shapelens/saveModel": { params: { uri: string; text: string; stamp: string }; result: { stamp: string } };
  "shapelens/resize": {
    params: { uri: string; inputs: string[] };
    result: { errors: string[]; version: number | null; edits: { range: Range; newText: string }[] };
  };
  "shapelens/setOptions": { params: Tried & { uri: string }; result: { errors: string[] } };
  "shapelens/overview": {
    params: { uri: string; position?: Position; limit?: number; drawn?: string };
    result: { version: number; key: string; selected: number | null; graph: Overview | null } | null;
  };
}
