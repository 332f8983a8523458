import * as vscode from "vscode";
import { showFailure } from "./notices";
import type { Status, Tried } from "./protocol";
import type { Connection } from "./server/connection";
import type { Subscriptions } from "./subscriptions";

const TRIALS = "trials";

export const NOTHING_TRIED: Tried = { inputs: [], phase: null, scale: null };

export function describeTried({ inputs, phase, scale }: Tried): string {
  return [...inputs, ...(phase ? [`phase ${phase}`] : []), ...(scale ? [`scale ${scale}`] : [])].join(" · ");
}

function hasTab(uri: string): boolean {
  const inputs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ input }) => input));
  return inputs.some((input) => input instanceof vscode.TabInputText && input.uri.toString() === uri);
}

/** What the server last said of each open document, and what is being tried on it. */
export class Analyses {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  readonly statuses = new Map<string, Status>();
  private readonly trials: Map<string, Tried>;

  constructor(
    private readonly connection: Connection,
    private readonly memory: vscode.Memento,
    subscriptions: Subscriptions,
  ) {
    this.trials = new Map(memory.get<[string, Tried][]>(TRIALS, []).filter(([uri]) => hasTab(uri)));
    subscriptions.push(
      this.changed,
      connection.onStatus((status) => this.record(status)),
      connection.onDidChangeState(() => {
        if (connection.state !== "running") this.statuses.clear();
        this.changed.fire();
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        if (this.trials.delete(uri.toString())) this.remember();
        if (this.statuses.delete(uri.toString())) this.changed.fire();
      }),
    );
  }

  /** A shape whose input was renamed is left out, and comes back if the rename is undone. */
  tried(uri: string): Tried {
    const tried = this.trials.get(uri) ?? NOTHING_TRIED;
    const unfit = this.statuses.get(uri)?.unfit ?? [];
    return { ...tried, inputs: tried.inputs.filter((spec) => !unfit.includes(spec)) };
  }

  /** Gives the server's objections. With any, nothing changes. */
  async try(uri: string, change: Partial<Tried>): Promise<string[]> {
    const tried = { ...this.tried(uri), ...change };
    const { errors } = await this.connection.request("shapelens/setOptions", { uri, ...tried });
    if (errors.length === 0) {
      this.trials.set(uri, tried);
      this.remember();
      this.changed.fire();
    }
    return errors;
  }

  /** For the window after a reload. */
  private remember(): void {
    void this.memory.update(TRIALS, [...this.trials]);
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
    this.remember();
    this.changed.fire();
    throw new Error(`The tried shapes no longer fit: ${errors.join("; ")}`);
  }
}
