import * as vscode from "vscode";
import type { Analyses } from "./analyses";
import { Problem } from "./notices";
import type { Connection } from "./server/connection";
import { askForShape } from "./shapeBox";

const WORDING = {
  title: "Resize to which input shapes?",
  prompt: "NAME=DIMS for each input, where a dim is a number or a name; or SYMBOL=SIZE, as in batch=2.",
};
/** A space ends a shape, but not after a comma. */
const SPEC = /[^=\s][^=]*=\s*(?:,\s*|\S)+/g;

/** Rewrites a graph for other input shapes. The edit is left unsaved. */
export class Resizer {
  constructor(
    private readonly connection: Connection,
    private readonly analyses: Analyses,
  ) {}

  ask(uri: string): void {
    const start = this.analyses.statuses.get(uri)?.inputs.map(({ spec }) => spec) ?? [];
    askForShape(WORDING, start.join(" "), (text) => this.resize(uri, text.match(SPEC) ?? [text]));
  }

  async keepTried(uri: string): Promise<void> {
    const errors = await this.resize(uri, this.analyses.tried(uri).inputs);
    if (errors.length > 0) throw new Problem(`Cannot keep this shape: ${errors.join("; ")}`);
  }

  /** Gives the server's objections. Tried shapes end, since they would hide the new ones. */
  private async resize(uri: string, inputs: string[]): Promise<string[]> {
    const { errors, version, edits } = await this.connection.request("shapelens/resize", { uri, inputs });
    if (errors.length > 0) return errors;
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    if (document.version !== version) return ["the text has changed meanwhile"];
    const edit = new vscode.WorkspaceEdit();
    for (const { range, newText } of edits) {
      const { start, end } = range;
      edit.replace(document.uri, new vscode.Range(start.line, start.character, end.line, end.character), newText);
    }
    if (!(await vscode.workspace.applyEdit(edit))) return ["this text cannot be edited"];
    return this.analyses.try(uri, { inputs: [] });
  }
}
