import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { openSetting, Problem } from "../notices";

export const WINDOWS = process.platform === "win32";

function trustedFolder(): string | undefined {
  return vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
}

/** Never an untrusted folder: the shims of pyenv and its like let a file there choose the program. */
export function workingFolder(): string {
  return trustedFolder() ?? homedir();
}

export function findOnPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const file = WINDOWS && !name.endsWith(".exe") ? `${name}.exe` : name;
  return folders.map((folder) => path.join(folder, file)).filter((program) => existsSync(program));
}

/** VS Code hides an untrusted workspace's own setting. The user's may still point into it, and is then passed over. */
export function configuredProgram(key: "serverPath" | "pythonPath"): string | undefined {
  const setting = vscode.workspace.getConfiguration("shapelens").get(key, "").trim();
  if (!setting) return undefined;
  const text = setting.replace(/^(~|\$\{userHome\})(?=[\\/])/, homedir).replace("${workspaceFolder}", ".");
  if (path.isAbsolute(text)) return text;
  if (/[\\/]/.test(text)) {
    const folder = trustedFolder();
    return folder && path.resolve(folder, text);
  }
  const [found] = findOnPath(text);
  if (!found) throw new Problem(`shapelens.${key} is '${text}', which is not on PATH.`, openSetting(key));
  return found;
}

interface RunOptions {
  signal?: AbortSignal;
  onOutput?: (text: string) => void;
}

/** Gives the standard output. A failure's message is the last line of the standard error. */
export function run(program: string, parameters: string[], { signal, onOutput }: RunOptions = {}): Promise<string> {
  const env = { ...process.env, PYTHONIOENCODING: "utf-8" };
  const options = { cwd: workingFolder(), env, signal, maxBuffer: Infinity, windowsHide: true };
  return new Promise((resolve, reject) => {
    const child = execFile(program, parameters, options, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (error.code === "ENOENT") reject(new Error("there is no such program"));
      else reject(new Error((stderr.trim() || error.message.trim()).split("\n").at(-1)));
    });
    child.stdin?.end();
    if (onOutput) for (const stream of [child.stdout, child.stderr]) stream?.on("data", onOutput);
  });
}
