import * as vscode from "vscode";
import { DUMP_SCHEME } from "../documents";
import { messageOf, withoutLinks } from "../notices";
import type { Model } from "../protocol";
import type { Connection } from "../server/connection";
import type { Subscriptions } from "../subscriptions";
import { fileOf, modelName } from "./names";
import type { Versions } from "./versions";

/** Binary models as text files, which the server reads and writes. */
export class ModelFiles implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private readonly prepared = new Map<string, Model>();

  constructor(
    private readonly connection: Connection,
    private readonly versions: Versions,
    subscriptions: Subscriptions,
  ) {
    subscriptions.push(
      this.changed,
      vscode.workspace.registerFileSystemProvider(DUMP_SCHEME, this, { isCaseSensitive: true }),
    );
  }

  /** Reads before VS Code asks, since it would bury the reason of a failure. */
  async open(uri: vscode.Uri): Promise<vscode.TextDocument> {
    this.prepared.set(uri.toString(), await this.read(uri));
    try {
      return await vscode.workspace.openTextDocument(uri);
    } finally {
      this.prepared.delete(uri.toString());
    }
  }

  /** The size is not the model's, which VS Code would refuse to open. */
  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { type, ctime, mtime } = await vscode.workspace.fs.stat(fileOf(uri));
    const { writable } = this.prepared.get(uri.toString()) ?? this.versions.of(uri) ?? {};
    return {
      type,
      ctime,
      mtime,
      size: 0,
      permissions: writable === false ? vscode.FilePermission.Readonly : undefined,
    };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const model = this.prepared.get(uri.toString()) ?? (await this.read(uri));
    this.versions.read(uri, model);
    return Buffer.from(model.text);
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const stamp = this.versions.of(uri)?.stamp;
    if (stamp === undefined) throw new Error("a model's text can only be saved to that model");
    await this.connection.ready();
    try {
      const text = new TextDecoder("utf-8", { fatal: true }).decode(content);
      const saved = await this.connection.request("shapelens/saveModel", { uri: uri.toString(), text, stamp });
      this.versions.saved(uri, saved.stamp);
    } catch (error) {
      throw new Error(withoutLinks(messageOf(error)), { cause: error });
    }
  }

  watch(uri: vscode.Uri): vscode.Disposable {
    const model = fileOf(uri);
    // The file's name could read as a glob.
    const pattern = new vscode.RelativePattern(vscode.Uri.joinPath(model, ".."), "*");
    const watcher = vscode.workspace.createFileSystemWatcher(pattern);
    const follow = (file: vscode.Uri) => {
      if (file.fsPath === model.fsPath) this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
    };
    watcher.onDidChange(follow);
    watcher.onDidCreate(follow);
    return watcher;
  }

  readDirectory(): [] {
    return [];
  }

  createDirectory = refuse;
  delete = refuse;
  rename = refuse;

  private async read(uri: vscode.Uri): Promise<Model> {
    await this.connection.ready();
    const options = { location: vscode.ProgressLocation.Window, title: `Reading ${modelName(uri)}` };
    return vscode.window.withProgress(options, () =>
      this.connection.request("shapelens/readModel", { uri: uri.toString() }),
    );
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}
