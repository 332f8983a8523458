import * as path from "node:path";
import * as vscode from "vscode";
import { DUMP_SCHEME } from "./documents";
import { messageOf, Problem, showFailure } from "./notices";
import { run } from "./server/programs";
import type { Subscriptions } from "./subscriptions";

/** What is added to a model's name, so that its text gets the right language and dialect. */
const TEXT_SUFFIXES = new Map([
  [".onnx", ".pbtxt"],
  [".tflite", ".recipe"],
  [".circle", ".recipe"],
]);

/** Binary models as read-only text, which follows the file. */
export class Dumps implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly ready = new Map<string, string>();
  private readonly watchers = new Map<string, vscode.Disposable>();

  constructor(
    private readonly locate: () => Promise<string>,
    subscriptions: Subscriptions,
  ) {
    subscriptions.push(
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(DUMP_SCHEME, this),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        this.watchers.get(uri.toString())?.dispose();
        this.watchers.delete(uri.toString());
      }),
    );
  }

  async open(given?: vscode.Uri): Promise<void> {
    const model = given ?? activeModel() ?? (await pickModel());
    if (!model) return;
    const suffix = suffixFor(model);
    if (!suffix) throw new Problem("Open as Text reads .onnx, .tflite and .circle files.");
    const uri = model.with({ scheme: DUMP_SCHEME, path: model.path + suffix });
    await this.refresh(uri);
    await vscode.window.showTextDocument(uri, { preview: false });
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const key = uri.toString();
    const text = this.ready.get(key) ?? (await this.dump(uri));
    this.ready.delete(key);
    if (!this.watchers.has(key)) this.watchers.set(key, this.watch(uri));
    return text;
  }

  /** Dumps before VS Code asks, since it would bury the reason of a failure. */
  private async refresh(uri: vscode.Uri): Promise<void> {
    this.ready.set(uri.toString(), await this.dump(uri));
    if (this.watchers.has(uri.toString())) this.changed.fire(uri);
  }

  private async dump(uri: vscode.Uri): Promise<string> {
    const program = await this.locate();
    const model = modelOf(uri);
    const options = { location: vscode.ProgressLocation.Window, title: `Reading ${path.basename(model)}` };
    try {
      return await vscode.window.withProgress(options, () => run(program, ["dump", model]));
    } catch (error) {
      const reason = messageOf(error).replace(`error: ${model}: `, "");
      throw new Error(`Cannot open ${path.basename(model)} as text: ${reason}`, { cause: error });
    }
  }

  private watch(uri: vscode.Uri): vscode.Disposable {
    const model = modelOf(uri);
    // The file's name could read as a glob.
    const watcher = vscode.workspace.createFileSystemWatcher(
      new vscode.RelativePattern(vscode.Uri.file(path.dirname(model)), "*"),
    );
    const follow = (file: vscode.Uri) => {
      if (file.fsPath === model) this.refresh(uri).catch(showFailure);
    };
    watcher.onDidChange(follow);
    watcher.onDidCreate(follow);
    return watcher;
  }
}

function suffixFor(model: vscode.Uri): string | undefined {
  return TEXT_SUFFIXES.get(path.extname(model.path).toLowerCase());
}

function modelOf(text: vscode.Uri): string {
  return text.with({ scheme: "file", path: text.path.replace(/\.\w+$/, "") }).fsPath;
}

function activeModel(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const isFile = input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom;
  return isFile && suffixFor(input.uri) ? input.uri : undefined;
}

async function pickModel(): Promise<vscode.Uri | undefined> {
  const filters = { Models: [...TEXT_SUFFIXES.keys()].map((suffix) => suffix.slice(1)) };
  return (await vscode.window.showOpenDialog({ title: "Open a model as text", filters }))?.[0];
}
