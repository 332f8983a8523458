import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { messageOf, Problem, SHOW_LOG } from "../notices";
import { run, WINDOWS } from "./programs";
import { findPython } from "./python";

type Progress = vscode.Progress<{ message: string }>;

const PREFIX = "environment";
const NO_DOWNLOAD = /Retrying \(|No matching distribution|ConnectionError|ProxyError|SSLError|timed out/;

/**
 * The extension's own Python environment, which holds the bundled wheel.
 * Each installation has a folder of its own, so the server that runs is never touched.
 */
export class Environment {
  private readonly storage: string;
  private readonly dist: string;
  private installing: Thenable<boolean> | undefined;

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.storage = context.globalStorageUri.fsPath;
    this.dist = context.asAbsolutePath("dist");
  }

  get exists(): boolean {
    return this.folders.length > 0;
  }

  /** Undefined unless this very wheel was installed to the end. */
  get server(): string | undefined {
    const folder = this.finished;
    return folder && program(folder, "shapelens");
  }

  /** False if the user cancels. */
  async install(): Promise<boolean> {
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: "Installing shapelens",
      cancellable: true,
    };
    this.installing ??= vscode.window.withProgress(options, (progress, token) => this.build(progress, token));
    try {
      return await this.installing;
    } finally {
      this.installing = undefined;
    }
  }

  private async build(progress: Progress, token: vscode.CancellationToken): Promise<boolean> {
    const cancel = new AbortController();
    token.onCancellationRequested(() => cancel.abort());
    let output = "";
    const onOutput = (text: string) => {
      output += text;
      this.log.info(text.trimEnd());
      const step = /^(?:Collecting [\w.-]+|Installing collected packages)/m.exec(text);
      if (step) progress.report({ message: step[0] });
    };
    const options = { signal: cancel.signal, onOutput };
    const python = await findPython();
    const folder = path.join(this.storage, `${PREFIX}-${Date.now()}`);
    await this.prune();
    try {
      progress.report({ message: "Making a private environment" });
      await run(python, ["-I", "-m", "venv", folder], options);
      const pip = ["-I", "-u", "-m", "pip", "--no-input", "--disable-pip-version-check"];
      await run(program(folder, "python"), [...pip, "install", `${this.wheel}[tflite]`], options);
    } catch (error) {
      if (token.isCancellationRequested) return false;
      const advice = "pip could not download its dependencies. Check the network, and pip's proxy and index. ";
      const reason = (NO_DOWNLOAD.test(output) ? advice : "") + messageOf(error);
      throw new Problem(`Installing shapelens failed: ${reason}`, SHOW_LOG, ["Try Again", "shapelens.install"]);
    }
    await writeFile(path.join(folder, this.stamp), "");
    return true;
  }

  /** Removes all but the one in use. On Windows, one that another window still runs stays. */
  private async prune(): Promise<void> {
    const kept = this.finished;
    for (const folder of this.folders.filter((other) => other !== kept))
      await rm(folder, { recursive: true, force: true }).catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  /** The newest first. */
  private get folders(): string[] {
    const names = existsSync(this.storage) ? readdirSync(this.storage).filter((name) => name.startsWith(PREFIX)) : [];
    return names
      .sort()
      .reverse()
      .map((name) => path.join(this.storage, name));
  }

  private get finished(): string | undefined {
    return this.folders.find((folder) => existsSync(path.join(folder, this.stamp)));
  }

  private get wheel(): string {
    const name = readdirSync(this.dist).find((file) => file.endsWith(".whl"));
    if (!name)
      throw new Error("This build of the extension has no bundled server. `npm run package` makes one that has.");
    return path.join(this.dist, name);
  }

  private get stamp(): string {
    return `installed-${createHash("sha256").update(readFileSync(this.wheel)).digest("hex")}`;
  }
}

function program(folder: string, name: string): string {
  return WINDOWS ? path.join(folder, "Scripts", `${name}.exe`) : path.join(folder, "bin", name);
}
