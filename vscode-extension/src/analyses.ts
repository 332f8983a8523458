import * as vscode from "vscode";
import { showFailure } from "./notices";
import type { Status, Tried } from "./protocol";
import type { Connection } from "./server/connection";
import type { Subscriptions } from "./subscriptions";

export const NOTHING_TRIED: Tried = { inputs: [], phase: null, scale: null };

export function describeTried({ inputs, phase, scale }: Tried): string {
  return [...inputs, ...(phase ? [`phase ${phase}`] : []), ...(scale ? [`scale ${scale}`] : [])].join(" · ");
}

/** What the server last said of each open document, and what is being tried on it. */
export class Analyses {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  readonly statuses = new Map<string, Status>();
  private readonly trials = new Map<string, Tried>();

  constructor(
    private readonly connection: Connection,
    subscriptions: Subscriptions,
  ) {
    subscriptions.push(
      this.changed,
      connection.onStatus((status) => this.record(status)),
      connection.onDidChangeState(() => {
        if (connection.state !== "running") this.statuses.clear();
        this.changed.fire();
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        this.trials.delete(uri.toString());
        if (this.statuses.delete(uri.toString())) this.changed.fire();
      }),
    );
  }

  tried(uri: string): Tried {
    return this.trials.get(uri) ?? NOTHING_TRIED;
  }

  /** Gives the server's objections. With any, nothing changes. */
  async try(uri: string, change: Partial<Tried>): Promise<string[]> {
    const tried = { ...this.tried(uri), ...change };
    const { errors } = await this.connection.request("shapelens/setOptions", { uri, ...tried });
    if (errors.length === 0) {
      this.trials.set(uri, tried);
      this.changed.fire();
    }
    return errors;
  }

  private record(status: Status): void {
    if (!this.statuses.has(status.uri) && this.trials.has(status.uri)) this.tryAgain(status.uri).catch(showFailure);
    this.statuses.set(status.uri, status);
    this.changed.fire();
  }

  /** A server that was restarted has to be told again. Only its objection ends the trial. */
  private async tryAgain(uri: string): Promise<void> {
    const errors = await this.try(uri, {});
    if (errors.length === 0 || !this.trials.delete(uri)) return;
    this.changed.fire();
    throw new Error(`The tried shapes no longer fit: ${errors.join("; ")}`);
  }
}
