import * as vscode from "vscode";
import { messageOf, Problem } from "../notices";
import type { Connection } from "../server/connection";
import type { Subscriptions } from "../subscriptions";
import type { ModelFiles } from "./files";
import { modelName, TEXT_SUFFIXES, textOf } from "./names";
import { openDocument } from "./versions";
import { WaitingPage } from "./waiting";

/** What a click on a model opens: its text and its graph. Only a custom editor hears of that click. */
export class ModelOpener implements vscode.CustomReadonlyEditorProvider {
  constructor(
    private readonly files: ModelFiles,
    private readonly connection: Connection,
    subscriptions: Subscriptions,
  ) {
    subscriptions.push(vscode.window.registerCustomEditorProvider("shapelens.model", this));
  }

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose: () => undefined };
  }

  resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): void {
    const replace = (document: vscode.TextDocument) => show(document, panel.viewColumn);
    void new WaitingPage(panel, this.connection, () => this.load(uri), replace).attempt();
  }

  /** For those who have chosen another editor for their models. */
  async open(given?: vscode.Uri): Promise<void> {
    const model = given ?? activeModel() ?? (await pickModel());
    if (model) await show(await this.load(model));
  }

  private async load(model: vscode.Uri): Promise<vscode.TextDocument> {
    const uri = textOf(model);
    if (!uri) throw new Problem(`shapelens opens ${[...TEXT_SUFFIXES.keys()].join(", ")} files that are on disk.`);
    try {
      return openDocument(uri) ?? (await this.files.open(uri));
    } catch (error) {
      throw new Error(`Cannot open ${modelName(uri)}: ${messageOf(error)}`, { cause: error });
    }
  }
}

/** A model that was clicked before VS Code knew of this extension is on the page for binary files. */
export async function reopenModels(): Promise<void> {
  for (const { activeTab, viewColumn } of vscode.window.tabGroups.all) {
    const uri = activeTab?.input instanceof vscode.TabInputText ? activeTab.input.uri : undefined;
    if (!activeTab || !uri || !textOf(uri) || openDocument(uri)) continue;
    await vscode.window.tabGroups.close(activeTab);
    await vscode.commands.executeCommand("vscode.open", uri, { viewColumn, preview: false });
  }
}

async function show(document: vscode.TextDocument, viewColumn?: vscode.ViewColumn): Promise<void> {
  await vscode.window.showTextDocument(document, { viewColumn, preview: false });
  await vscode.commands.executeCommand("shapelens.showGraph", document.uri);
}

function activeModel(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const isFile = input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom;
  return isFile && textOf(input.uri) ? input.uri : undefined;
}

async function pickModel(): Promise<vscode.Uri | undefined> {
  const filters = { Models: [...TEXT_SUFFIXES.keys()].map((suffix) => suffix.slice(1)) };
  return (await vscode.window.showOpenDialog({ title: "Open a model as text", filters }))?.[0];
}
