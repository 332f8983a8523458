import * as vscode from "vscode";
import { Analyses, NOTHING_TRIED } from "./analyses";
import { Focus, isConfig, mayBeGraph } from "./documents";
import { GraphPanel } from "./graph/panel";
import { ModelFiles } from "./models/files";
import { ModelOpener, reopenModels } from "./models/opener";
import { Versions } from "./models/versions";
import { messageOf, Problem, showFailure } from "./notices";
import { refreshShapes } from "./refreshing";
import { Resizer } from "./resizing";
import { Connection } from "./server/connection";
import { Environment } from "./server/environment";
import { locateServer } from "./server/locate";
import { StatusBar } from "./statusBar";
import { chooseScale, switchPhase, tryInput } from "./trying";
import type { Subscriptions } from "./subscriptions";

let running: Connection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { subscriptions } = context;
  const log = vscode.window.createOutputChannel("shapelens", { log: true });
  subscriptions.push(log);
  const environment = new Environment(context, log);
  const versions = new Versions(context.workspaceState, subscriptions);
  const isReadOnly = (uri: vscode.Uri) => versions.of(uri)?.writable === false;
  const connection = (running = new Connection(() => locateServer(environment), isReadOnly, log));
  const analyses = new Analyses(connection, context.workspaceState, subscriptions);
  const focus = new Focus(subscriptions);
  const files = new ModelFiles(connection, versions, subscriptions);
  const models = new ModelOpener(files, connection, subscriptions);
  const resizer = new Resizer(connection, analyses);
  new StatusBar(connection, analyses, focus, subscriptions).update();

  /** Lenses pass a document's URI as a string, menus as a `Uri`, and the palette not at all. */
  function target(given?: string | vscode.Uri): string {
    const uri = given?.toString() ?? focus.uri;
    if (!uri) throw new Problem("Open a graph file first.");
    return uri;
  }

  let panel: GraphPanel | undefined;
  subscriptions.push(
    vscode.window.registerWebviewPanelSerializer("shapelens.graph", {
      deserializeWebviewPanel: (restored) => {
        if (panel?.isOpen) restored.dispose();
        else panel = new GraphPanel(context.extensionUri, connection, analyses, focus, restored);
        return Promise.resolve();
      },
    }),
  );
  registerCommands(subscriptions, log, {
    showGraph: (given?: string | vscode.Uri) => {
      if (!panel?.isOpen) panel = new GraphPanel(context.extensionUri, connection, analyses, focus);
      panel.show(target(given));
    },
    tryInput: (given?: string, name?: string) => tryInput(analyses, target(given), name),
    switchPhase: () => switchPhase(analyses, target()),
    chooseScale: () => chooseScale(analyses, target()),
    clearTried: () => analyses.try(target(), NOTHING_TRIED),
    refreshShapes: () => refreshShapes(target()),
    resize: () => resizer.ask(target()),
    keepTried: () => resizer.keepTried(target()),
    openAsText: (model?: vscode.Uri) => models.open(model),
    restart: () => connection.restart(),
    install: async () => {
      if (await environment.install()) await connection.restart();
    },
    showLog: () => log.show(),
  });
  startWhenNeeded(connection, subscriptions);
  reopenModels().catch(showFailure);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function registerCommands(
  subscriptions: Subscriptions,
  log: vscode.LogOutputChannel,
  commands: Record<string, (...given: never[]) => unknown>,
): void {
  for (const [name, command] of Object.entries(commands)) {
    const guarded = async (...given: never[]) => {
      try {
        await command(...given);
      } catch (error) {
        log.error(messageOf(error));
        void showFailure(error);
      }
    };
    subscriptions.push(vscode.commands.registerCommand(`shapelens.${name}`, guarded));
  }
}

/** The extension wakes in every window, to see files in others' languages. The server waits for the first graph. */
function startWhenNeeded(connection: Connection, subscriptions: Subscriptions): void {
  const start = (document: vscode.TextDocument) => {
    if (connection.state === "unused" && (mayBeGraph(document) || isConfig(document))) void connection.restart();
  };
  const relocate = () => {
    if (connection.state !== "unused") void connection.restart();
  };
  vscode.workspace.textDocuments.forEach(start);
  subscriptions.push(
    vscode.workspace.onDidOpenTextDocument(start),
    vscode.workspace.onDidChangeTextDocument(({ document }) => start(document)),
    vscode.workspace.onDidGrantWorkspaceTrust(relocate),
    vscode.workspace.onDidChangeConfiguration((event) => {
      // The client passes this event on to the server, and would show an error if it were stopped halfway.
      if (event.affectsConfiguration("shapelens.serverPath")) setImmediate(relocate);
    }),
  );
}
