import { expect } from "@playwright/test";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";

export const CHECKOUT = path.resolve(__dirname, "../..");
export const SHAPELENS = path.join(CHECKOUT, ".venv/bin/shapelens");

const QUIET = {
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "workbench.enableExperiments": false,
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "security.workspace.trust.startupPrompt": "never",
  "files.autoSave": "off",
  "remote.autoForwardPorts": false,
  "git.enabled": false,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
};

export function write(file: string, text: string | Buffer, mode?: number): void {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, text, { mode });
}

/** A real VS Code on the loopback address, with nothing but the packaged extension. */
export class CodeServer {
  readonly root = mkdtempSync(path.join(tmpdir(), "shapelens-"));
  readonly workspace = path.join(this.root, "workspace");
  readonly password = randomUUID();
  url = "";
  private child: ChildProcess | undefined;

  /** `installed` puts the checkout's `shapelens` on PATH. Otherwise there is none. */
  async start({ installed, trusted }: { installed: boolean; trusted: boolean }): Promise<void> {
    const folders = (process.env.PATH ?? "").split(":").filter((folder) => !existsSync(path.join(folder, "shapelens")));
    const env = {
      ...process.env,
      PATH: [...(installed ? [path.dirname(SHAPELENS)] : []), ...folders].join(":"),
      XDG_DATA_HOME: path.join(this.root, "data"),
      VSCODE_CLI: "1", // or VS Code takes PATH from a login shell
      EXTENSIONS_GALLERY: "{}",
      PASSWORD: this.password,
    };
    const places = ["config", "user-data-dir", "extensions-dir"].map(
      (name) => `--${name}=${path.join(this.root, name)}`,
    );
    mkdirSync(this.workspace, { recursive: true });
    this.configure({});
    execFileSync(
      "code-server",
      [...places, "--install-extension", path.join(CHECKOUT, "vscode-extension/shapelens.vsix")],
      { env },
    );

    const off = ["telemetry", "update-check", "proxy", ...(trusted ? ["workspace-trust"] : [])].map(
      (name) => `--disable-${name}`,
    );
    this.child = spawn("code-server", [...places, ...off, "--bind-addr=127.0.0.1:0"], { env, detached: true });
    let output = "";
    for (const stream of [this.child.stdout, this.child.stderr])
      stream?.on("data", (data: Buffer) => (output += data.toString()));
    const listening = /listening on (http:\/\/127\.0\.0\.1:\d+)\//;
    await expect.poll(() => output).toMatch(listening);
    this.url = listening.exec(output)?.[1] ?? "";
  }

  /** The user's settings, which a window reads when it loads. */
  configure(settings: object): void {
    write(path.join(this.root, "user-data-dir/User/settings.json"), JSON.stringify({ ...QUIET, ...settings }));
  }

  /** What the extension has written to its output channel. */
  get log(): string {
    const logs = path.join(this.root, "user-data-dir/logs");
    const files = readdirSync(logs, { recursive: true, encoding: "utf8" }).filter((name) =>
      name.endsWith("/shapelens.log"),
    );
    return files.map((name) => readFileSync(path.join(logs, name), "utf8")).join("");
  }

  async stop(): Promise<void> {
    if (this.child?.pid && this.child.exitCode === null) {
      // The whole group: the extension host and the language server too.
      process.kill(-this.child.pid, "SIGKILL");
      await once(this.child, "exit");
    }
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
