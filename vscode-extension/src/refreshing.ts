import * as vscode from "vscode";

const KIND = "source.refreshShapes";

/** The server's source action, for those who look for it in the palette. */
export async function refreshShapes(uri: string): Promise<void> {
  const [action] = await vscode.commands.executeCommand<vscode.CodeAction[]>(
    "vscode.executeCodeActionProvider",
    vscode.Uri.parse(uri),
    new vscode.Range(0, 0, 0, 0),
    KIND,
  );
  if (action?.edit) await vscode.workspace.applyEdit(action.edit);
  else void vscode.window.showInformationMessage("There is no recorded shape that can be refreshed.");
}
