import * as vscode from "vscode";
import {
  DocumentFormattingRequest,
  LanguageClient,
  type LanguageClientOptions,
  State,
} from "vscode-languageclient/node";
import { OWN_SELECTOR, SELECTOR } from "../documents";
import { messageOf, showFailure } from "../notices";
import type { Requests, Status } from "../protocol";
import { newestHints } from "./hints";
import { lastingLenses } from "./lenses";
import { workingFolder } from "./programs";

const STATES = {
  [State.Starting]: "starting",
  [State.Running]: "running",
  [State.Stopped]: "stopped",
  [State.StartFailed]: "stopped",
} as const;

/** The server's process, from one restart to the next. */
export class Connection {
  private readonly stateChanged = new vscode.EventEmitter<void>();
  private readonly statusCame = new vscode.EventEmitter<Status>();
  readonly onDidChangeState = this.stateChanged.event;
  readonly onStatus = this.statusCame.event;
  state: "unused" | "starting" | "running" | "stopped" = "unused";
  private client: LanguageClient | undefined;
  private queue = Promise.resolve();

  constructor(
    private readonly locate: () => Promise<string>,
    private readonly isReadOnly: (uri: vscode.Uri) => boolean,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Starts wait for each other, so that no process is left behind. */
  restart(): Promise<void> {
    this.enter("starting");
    this.queue = this.queue.then(async () => {
      try {
        await this.end();
        await this.start();
      } catch (error) {
        this.log.error(messageOf(error));
        this.enter("stopped");
        void showFailure(error);
      }
    });
    return this.queue;
  }

  stop(): Promise<void> {
    this.queue = this.queue.then(async () => {
      await this.end();
      this.enter("stopped");
    });
    return this.queue;
  }

  /** Starts the server if nothing has needed it yet. */
  async ready(): Promise<void> {
    await (this.state === "unused" ? this.restart() : this.queue);
    if (this.state === "stopped")
      throw new Error("the shapelens server is not running. Run 'shapelens: Install Bundled Server', or restart it.");
  }

  async request<M extends keyof Requests>(method: M, params: Requests[M]["params"]): Promise<Requests[M]["result"]> {
    if (!this.client?.isRunning()) throw new Error("The shapelens server is not running.");
    return this.client.sendRequest(method, params);
  }

  private async start(): Promise<void> {
    const command = await this.locate();
    this.log.info(`Starting ${command}`);
    const executable = { command, args: ["serve"], options: { cwd: workingFolder() } };
    const options = clientOptions(this.log, this.isReadOnly, () => client);
    const client: LanguageClient = new LanguageClient("shapelens", "shapelens", executable, options);
    this.client = client;
    // The client starts a server again by itself after a crash.
    client.onDidChangeState(({ newState }) => {
      if (client === this.client) this.enter(STATES[newState]);
    });
    client.onNotification("shapelens/status", (status: Status) => {
      if (client === this.client) this.statusCame.fire(status);
    });
    formatOwnOnly(client);
    await client.start();
  }

  private async end(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // A server that does not answer in time is killed, which is as good.
    await client?.dispose().catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  private enter(state: Connection["state"]): void {
    this.state = state;
    this.stateChanged.fire();
  }
}

/** With a second formatter for YAML, VS Code would stop formatting any such file until the user had chosen one. */
function formatOwnOnly(client: LanguageClient): void {
  const formatting = client.getFeature(DocumentFormattingRequest.method);
  const initialize = formatting.initialize.bind(formatting);
  formatting.initialize = (capabilities) => initialize(capabilities, OWN_SELECTOR);
}

function clientOptions(
  log: vscode.LogOutputChannel,
  isReadOnly: (uri: vscode.Uri) => boolean,
  client: () => LanguageClient,
): LanguageClientOptions {
  return {
    documentSelector: SELECTOR,
    outputChannel: log,
    initializationOptions: () => ({
      ...vscode.workspace.getConfiguration().get<object>("shapelens"),
      status: true,
      commands: true,
    }),
    middleware: {
      provideInlayHints: newestHints(client),
      provideCodeLenses: lastingLenses,
      provideCodeActions: (document, range, context, token, next) =>
        isReadOnly(document.uri) ? [] : next(document, range, context, token),
    },
  };
}
