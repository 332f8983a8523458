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
  <header>
    <input id="search" type="search" placeholder="Find a node" aria-label="Find a node by name or operator">
    <span id="count" role="status"></span>
    <button id="search-file" hidden>Search the whole file</button>
    <span id="extent"></span>
    <button id="zoom-out" title="Zoom out" aria-label="Zoom out">−</button>
    <button id="zoom-in" title="Zoom in (Ctrl+wheel)" aria-label="Zoom in">+</button>
    <button id="fit" title="Show the whole graph">Fit</button>
  </header>
  <div id="trial" hidden><span id="tried"></span><button id="clear-tried">Clear</button></div>
  <main>
    <svg id="canvas" aria-label="Graph">
      <defs>
        <marker id="arrow" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="8" markerHeight="8"
                markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0.5L8 4L0 7.5z"/></marker>
      </defs>
      <g id="scene"><g id="edges"></g><g id="nodes"></g></g>
    </svg>
    <p id="notice">Analysing…</p>
    <footer id="problem" hidden></footer>
  </main>
  <script nonce="${nonce}" src="${asset("graph.js")}"></script>
</body>
</html>`;
}
