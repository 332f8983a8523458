import { InlayHintRequest, type LanguageClient, type Middleware } from "vscode-languageclient/node";

/**
 * Asks again for hints that a refresh has overtaken. VS Code does not listen for a refresh while it waits for hints, so
 * the old ones would stay until the next edit or scroll.
 */
export function newestHints(client: () => LanguageClient): Middleware["provideInlayHints"] {
  return async (document, range, token, next) => {
    let refreshes = 0;
    const provider = client().getFeature(InlayHintRequest.method).getProvider(document);
    const listener = provider?.onDidChangeInlayHints.event(() => refreshes++);
    try {
      for (;;) {
        const before = refreshes;
        const hints = await next(document, range, token);
        if (refreshes === before || token.isCancellationRequested) return hints;
      }
    } finally {
      listener?.dispose();
    }
  };
}
