import * as path from "node:path";
import * as vscode from "vscode";
import { type Analyses, NOTHING_TRIED } from "../analyses";
import type { Focus } from "../documents";
import { showFailure } from "../notices";
import type { Connection } from "../server/connection";
import { GraphFeed } from "./feed";
import type { At, FromPage } from "./messages";
import { page } from "./page";

/** The graph beside the editor. It follows the editor in focus, and its cursor. */
export class GraphPanel {
  isOpen = true;
  private readonly panel: vscode.WebviewPanel;
  private readonly feed: GraphFeed;
  private hidden = false;
  private column: vscode.ViewColumn | undefined;

  constructor(
    extension: vscode.Uri,
    connection: Connection,
    private readonly analyses: Analyses,
    private readonly focus: Focus,
    restored?: vscode.WebviewPanel,
  ) {
    const dist = vscode.Uri.joinPath(extension, "dist");
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [dist] };
    this.panel = restored ?? vscode.window.createWebviewPanel("shapelens.graph", "Graph", place, options);
    const { webview } = this.panel;
    webview.options = options; // an update of the extension moves its folder
    webview.html = page(webview, dist);
    this.feed = new GraphFeed(connection, analyses, (message) => {
      if (this.isOpen) void webview.postMessage(message);
    });
    const listeners = vscode.Disposable.from(
      webview.onDidReceiveMessage((message: FromPage) => this.receive(message).catch(showFailure)),
      this.panel.onDidChangeViewState(() => this.wake()),
      analyses.onDidChange(() => this.refresh()),
      focus.onDidChange(() => this.followEditor()),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (textEditor === focus.editor) this.followEditor();
      }),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration("shapelens.graphLimit")) this.refresh();
      }),
    );
    this.panel.onDidDispose(() => {
      this.isOpen = false;
      listeners.dispose();
    });
    if (restored) this.followEditor();
  }

  show(uri: string): void {
    // A file that was opened in the graph's column would be hidden by it.
    const hides = this.panel.viewColumn && this.panel.viewColumn === this.focus.editor?.viewColumn;
    this.panel.reveal(hides ? vscode.ViewColumn.Beside : undefined, true);
    this.follow(uri);
  }

  /** Nothing is followed while the graph is hidden. */
  private wake(): void {
    const wasHidden = this.hidden;
    this.hidden = !this.panel.visible;
    if (wasHidden) {
      this.followEditor();
      this.refresh();
    }
  }

  private refresh(): void {
    if (this.panel.visible) void this.feed.refresh();
  }

  private followEditor(): void {
    if (this.focus.uri && this.panel.visible) this.follow(this.focus.uri);
  }

  private follow(uri: string): void {
    const editor = this.focus.uri === uri ? this.focus.editor : undefined;
    this.column = editor?.viewColumn;
    this.panel.title = `Graph of ${path.posix.basename(vscode.Uri.parse(uri).path)}`;
    void this.feed.follow(uri, editor?.selection.active);
  }

  private async receive(message: FromPage): Promise<void> {
    switch (message.type) {
      case "ready":
        return this.feed.refresh();
      case "reveal":
        return this.reveal(message.at, message.id);
      case "clearTried":
        await this.analyses.try(this.feed.uri, NOTHING_TRIED);
    }
  }

  private async reveal(drawnAt: At, id: string | undefined): Promise<void> {
    const editor = await this.showText();
    if (this.feed.drawn?.version !== editor.document.version) await this.feed.refresh();
    const at = id ? this.feed.drawn?.graph.nodes.find((node) => node.id === id)?.at : drawnAt;
    if (!at) return;
    editor.selection = new vscode.Selection(...at, ...at);
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  private showText(): Thenable<vscode.TextEditor> {
    return vscode.window.showTextDocument(vscode.Uri.parse(this.feed.uri), {
      viewColumn: this.column ?? vscode.ViewColumn.One,
    });
  }
}
