import * as vscode from "vscode";

/** A button's title, and the command that it runs with its arguments. */
export type Remedy = [title: string, command: string, ...parameters: string[]];

export const SHOW_LOG: Remedy = ["Show Log", "shapelens.showLog"];

export function openSetting(key: string): Remedy {
  return ["Open Setting", "workbench.action.openSettings", `shapelens.${key}`];
}

/** A failure that the user can do something about. */
export class Problem extends Error {
  readonly remedies: Remedy[];

  constructor(message: string, ...remedies: Remedy[]) {
    super(message);
    this.remedies = remedies;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Notifications and prompts make links of `[text](target)`, and messages may quote a file. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

export async function showFailure(error: unknown): Promise<void> {
  const remedies = error instanceof Problem ? error.remedies : [SHOW_LOG];
  const titles = remedies.map(([title]) => title);
  const chosen = await vscode.window.showErrorMessage(withoutLinks(messageOf(error)), ...titles);
  const [, command, ...parameters] = remedies.find(([title]) => title === chosen) ?? [];
  if (command) await vscode.commands.executeCommand(command, ...parameters);
}
