import * as vscode from "vscode";
import { DUMP_SCHEME } from "../documents";
import type { Model } from "../protocol";
import type { Subscriptions } from "../subscriptions";

type Version = Omit<Model, "text">;

/**
 * The version of its model that each text stems from. It outlasts a reload, as unsaved text does.
 * VS Code's own check would miss new weights of the same size, and offers to overwrite.
 */
export class Versions {
  private readonly offered = new Map<string, Model>();

  constructor(
    private readonly memory: vscode.Memento,
    subscriptions: Subscriptions,
  ) {
    subscriptions.push(
      vscode.workspace.onDidOpenTextDocument((document) => this.adopt(document)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.adopt(document)),
    );
  }

  of(uri: vscode.Uri): Version | undefined {
    return this.memory.get<Version>(keyOf(uri));
  }

  /** A reading counts only once the editor has taken it: VS Code also reads to compare with unsaved text. */
  read(uri: vscode.Uri, model: Model): void {
    this.offered.set(uri.toString(), model);
    const document = openDocument(uri);
    if (document) this.adopt(document);
  }

  saved(uri: vscode.Uri, stamp: string): void {
    this.keep(uri, { stamp, writable: true });
  }

  private adopt(document: vscode.TextDocument): void {
    const model = document.uri.scheme === DUMP_SCHEME && this.offered.get(document.uri.toString());
    if (model && !document.isDirty && document.getText() === model.text) this.keep(document.uri, model);
  }

  private keep(uri: vscode.Uri, { stamp, writable }: Version): void {
    this.offered.delete(uri.toString());
    void this.memory.update(keyOf(uri), { stamp, writable });
  }
}

export function openDocument(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}

function keyOf(uri: vscode.Uri): string {
  return `model ${uri.toString()}`;
}
