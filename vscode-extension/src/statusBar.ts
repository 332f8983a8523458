import * as vscode from "vscode";
import { type Analyses, describeTried } from "./analyses";
import { type Focus, isOwn, mayBeGraph } from "./documents";
import type { Status } from "./protocol";
import type { Connection } from "./server/connection";
import type { Subscriptions } from "./subscriptions";

const MAX_TRIED_LENGTH = 60;
const WARNING = new vscode.ThemeColor("statusBarItem.warningBackground");
const DIALECTS: Record<string, string> = {
  caffe: "Caffe",
  tensorflow: "TensorFlow",
  onnx: "ONNX",
  ge: "Ascend GE",
  recipe: "ONE recipe",
  migraphx: "MIGraphX",
  yolo: "YOLO",
  darknet: "Darknet",
  triton: "Triton",
};

/** The items, and the context keys that decide which commands are on offer. */
export class StatusBar {
  private readonly summary = vscode.window.createStatusBarItem("summary", vscode.StatusBarAlignment.Left, 1);
  private readonly scale = vscode.window.createStatusBarItem("scale", vscode.StatusBarAlignment.Left, 0.5);
  private readonly trial = vscode.window.createStatusBarItem("trial", vscode.StatusBarAlignment.Left, 0);
  private readonly keep = vscode.window.createStatusBarItem("keep", vscode.StatusBarAlignment.Left, -0.5);

  constructor(
    private readonly connection: Connection,
    private readonly analyses: Analyses,
    private readonly focus: Focus,
    subscriptions: Subscriptions,
  ) {
    this.summary.name = "shapelens";
    this.summary.tooltip = "Show the commands of shapelens";
    this.summary.command = { title: "Commands", command: "workbench.action.quickOpen", arguments: [">shapelens: "] };
    this.scale.name = "shapelens: Scale";
    this.scale.tooltip = "Choose the scale";
    this.scale.command = "shapelens.chooseScale";
    this.trial.name = "shapelens: Tried Shapes";
    this.trial.command = "shapelens.clearTried";
    this.trial.backgroundColor = WARNING;
    this.keep.name = "shapelens: Keep This Shape";
    this.keep.text = "$(pin) Keep this shape";
    this.keep.tooltip = "Rewrite the graph for the tried shapes";
    this.keep.command = "shapelens.keepTried";
    subscriptions.push(
      this.summary,
      this.scale,
      this.trial,
      this.keep,
      analyses.onDidChange(() => this.update()),
      focus.onDidChange(() => this.update()),
    );
  }

  update(): void {
    const uri = this.focus.uri;
    const status = uri ? this.analyses.statuses.get(uri) : undefined;
    const tried = status ? describeTried(this.analyses.tried(status.uri)) : "";
    const keepable = status !== undefined && this.analyses.tried(status.uri).inputs.length > 0;
    const stopped = this.connection.state === "stopped";

    this.summary.text = stopped ? "$(debug-disconnect) shapelens: no server" : summarize(status);
    this.summary.backgroundColor = stopped ? WARNING : undefined;
    this.trial.text = `$(beaker) Trying ${tried.length > MAX_TRIED_LENGTH ? `${tried.slice(0, MAX_TRIED_LENGTH)}…` : tried} $(close)`;
    this.trial.tooltip = `Shapes and problems are those for ${tried}. Click to go back to the file's own.`;
    this.scale.text = `Scale ${status?.scale}`;
    this.summary[isOurs(this.focus.editor?.document, status) ? "show" : "hide"]();
    this.scale[status?.scale ? "show" : "hide"]();
    this.trial[tried ? "show" : "hide"]();
    this.keep[keepable ? "show" : "hide"]();

    void vscode.commands.executeCommand("setContext", "shapelens.dialect", status?.dialect);
    void vscode.commands.executeCommand("setContext", "shapelens.trying", tried !== "");
    void vscode.commands.executeCommand("setContext", "shapelens.keepable", keepable);
    void vscode.commands.executeCommand("setContext", "shapelens.scaled", Boolean(status?.scale));
  }
}

function isOurs(document: vscode.TextDocument | undefined, status: Status | undefined): boolean {
  return document !== undefined && (isOwn(document) || (status ? status.dialect !== null : mayBeGraph(document)));
}

function summarize(status: Status | undefined): string {
  if (!status) return "$(loading~spin) shapelens";
  const { dialect, phase, errors, warnings } = status;
  const name = dialect ? (DIALECTS[dialect] ?? dialect) : "No graph";
  const problems = [errors ? `$(error) ${errors}` : "", warnings ? `$(warning) ${warnings}` : ""].join(" ").trim();
  return `$(type-hierarchy) ${name}${dialect === "caffe" ? ` · ${phase}` : ""} ${problems || "$(check)"}`;
}
