import * as vscode from "vscode";
import { messageOf } from "../notices";
import type { Connection } from "../server/connection";

/** A page that stands in for an editor: it gives way to that, or says why it cannot and waits for the server. */
export class WaitingPage<T> {
  private busy = false;
  private closed = false;

  constructor(
    private readonly panel: vscode.WebviewPanel,
    connection: Connection,
    private readonly load: () => Promise<T>,
    private readonly show: (loaded: T) => Promise<void>,
  ) {
    const retry = () => {
      if (!this.busy && panel.visible && connection.state === "running") void this.attempt();
    };
    const listeners = vscode.Disposable.from(connection.onDidChangeState(retry), panel.onDidChangeViewState(retry));
    panel.onDidDispose(() => {
      this.closed = true;
      listeners.dispose();
    });
  }

  async attempt(): Promise<void> {
    this.busy = true;
    this.say("Reading the model…");
    try {
      const loaded = await this.load();
      // The user may have gone on to another file.
      if (this.closed || !this.panel.visible) return;
      await this.show(loaded);
      this.panel.dispose();
    } catch (error) {
      this.say(messageOf(error));
    } finally {
      this.busy = false;
    }
  }

  private say(text: string): void {
    const escaped = text.replace(/[&<]/g, (sign) => `&#${sign.charCodeAt(0)};`);
    const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">`;
    if (!this.closed) this.panel.webview.html = `<!doctype html>${policy}<p>${escaped}</p>`;
  }
}
