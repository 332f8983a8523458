import { randomUUID } from "node:crypto";
import * as vscode from "vscode";

/** No text of the user's is in it: the script draws all that as text nodes. */
export function page(webview: vscode.Webview, dist: vscode.Uri): string {
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" href="${asset("graph.css")}">
  <title>Graph</title>
</head>
<body>
  <script nonce="${nonce}" src="${asset("graph.js")}"></script>
</body>
</html>`;
}
