import type * as vscode from "vscode";

/** What VS Code disposes of when the extension ends. */
export type Subscriptions = vscode.ExtensionContext["subscriptions"];
