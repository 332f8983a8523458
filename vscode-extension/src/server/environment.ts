import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import * as path from "node:path";
import * as vscode from "vscode";
import { messageOf, Problem, SHOW_LOG } from "../notices";
import { run, WINDOWS } from "./programs";
import { findPython } from "./python";

type Progress = vscode.Progress<{ message: string }>;

/** The extension's own Python environment, which holds the bundled wheel. */
export class Environment {
  private readonly folder: string;
  private readonly dist: string;
  private installing: Thenable<boolean> | undefined;

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.folder = path.join(context.globalStorageUri.fsPath, "environment");
    this.dist = context.asAbsolutePath("dist");
  }

  get exists(): boolean {
    return existsSync(this.folder);
  }

  /** Undefined unless this very wheel was installed to the end. */
  get server(): string | undefined {
    return existsSync(this.stamp) ? this.program("shapelens") : undefined;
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
    const onOutput = (text: string) => {
      this.log.info(text.trimEnd());
      const step = /^(?:Collecting [\w.-]+|Installing collected packages)/m.exec(text);
      if (step) progress.report({ message: step[0] });
    };
    const options = { signal: cancel.signal, onOutput };
    const python = await findPython();
    try {
      progress.report({ message: "Making a private environment" });
      await run(python, ["-I", "-m", "venv", "--clear", this.folder], options);
      const pip = ["-I", "-u", "-m", "pip", "--no-input", "--disable-pip-version-check"];
      await run(this.program("python"), [...pip, "install", `${this.wheel}[tflite]`], options);
    } catch (error) {
      if (token.isCancellationRequested) return false;
      throw new Problem(`Installing shapelens failed: ${messageOf(error)}`, SHOW_LOG, [
        "Try Again",
        "shapelens.install",
      ]);
    }
    await writeFile(this.stamp, "");
    return true;
  }

  private program(name: string): string {
    return WINDOWS ? path.join(this.folder, "Scripts", `${name}.exe`) : path.join(this.folder, "bin", name);
  }

  private get wheel(): string {
    const name = readdirSync(this.dist).find((file) => file.endsWith(".whl"));
    if (!name)
      throw new Error("This build of the extension has no bundled server. `npm run package` makes one that has.");
    return path.join(this.dist, name);
  }

  private get stamp(): string {
    return path.join(this.folder, `installed-${createHash("sha256").update(readFileSync(this.wheel)).digest("hex")}`);
  }
}
