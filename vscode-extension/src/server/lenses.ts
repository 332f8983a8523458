import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";

const registered = new Set<string>();

/**
 * Gives each lens a command without arguments. VS Code releases a lens's arguments when newer lenses come, but goes on
 * showing one that was out of sight, and a click on it would fail with "Actual command not found".
 */
export const lastingLenses: Middleware["provideCodeLenses"] = async (document, token, next) => {
  const lenses = await next(document, token);
  if (document.isClosed) return [];
  for (const lens of lenses ?? []) {
    if (lens.command?.arguments) lens.command = { title: lens.command.title, command: bind(lens.command, document) };
  }
  return lenses;
};

/** The name of a command that holds the arguments itself, until the document is closed. */
function bind(command: vscode.Command, document: vscode.TextDocument): string {
  const given: unknown[] = command.arguments ?? [];
  const name = `_${command.command}${JSON.stringify(given)}`;
  if (registered.has(name)) return name;
  registered.add(name);
  const registration = vscode.Disposable.from(
    vscode.commands.registerCommand(name, () => vscode.commands.executeCommand(command.command, ...given)),
    vscode.workspace.onDidCloseTextDocument((closed) => {
      if (closed !== document) return;
      registered.delete(name);
      registration.dispose();
    }),
  );
  return name;
}
