import type { Graph } from "../protocol";

export type ToPage =
  | { type: "graph"; uri: string; graph: Graph; tried: string }
  | { type: "select"; id: string | null }
  | { type: "notice"; text: string };

export type FromPage =
  { type: "ready" } | { type: "reveal"; id: string } | { type: "searchFile"; query: string } | { type: "clearTried" };
