import { type Browser, expect, type FrameLocator, type Locator, type Page } from "@playwright/test";
import * as path from "node:path";
import type { CodeServer } from "./codeServer";

/** For a step that is repeated until it takes: VS Code drops keys and mouse moves that come too early. */
const ATTEMPT = { timeout: 10_000 };
const PATIENCE = { timeout: 90_000 };

/** VS Code's window, as a user works it. */
export class Workbench {
  private constructor(readonly page: Page) {}

  static async open(browser: Browser, server: CodeServer, file: string): Promise<Workbench> {
    const page = await browser.newPage();
    await page.request.post(`${server.url}/login`, { form: { password: server.password } });
    const remote = `vscode-remote://${new URL(server.url).host}${path.join(server.workspace, file)}`;
    const query = new URLSearchParams({ folder: server.workspace, payload: JSON.stringify([["openFile", remote]]) });
    await page.goto(`${server.url}/?${query.toString()}`);
    const workbench = new Workbench(page);
    await expect(workbench.editor.locator(".view-line").first()).toBeVisible();
    return workbench;
  }

  get editor(): Locator {
    return this.page.locator(".editor-instance .monaco-editor").first();
  }

  get squiggles(): Locator {
    return this.editor.locator(".squiggly-error");
  }

  /** What VS Code last announced as an error. It stays after the notification has gone. */
  get failures(): Locator {
    return this.page.getByRole("alert").filter({ hasText: /^Error: / });
  }

  get statusBar(): Locator {
    return this.page.locator(".part.statusbar");
  }

  get quickInput(): Locator {
    return this.page.locator(".quick-input-widget");
  }

  get graph(): FrameLocator {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  node(name: string): Locator {
    return this.graph.locator("#nodes").getByRole("button", { name, exact: true });
  }

  /** With its inlay hints. */
  line(text: string): Locator {
    return this.editor.locator(".view-line", { hasText: text }).first();
  }

  notification(text: string): Locator {
    return this.page.locator(".notification-toast", { hasText: text }).first();
  }

  explorerRow(name: string): Locator {
    return this.page.locator(".explorer-folders-view").getByRole("treeitem", { name });
  }

  async command(title: string): Promise<void> {
    await this.pick(`>${title}`, title);
  }

  /** By the command, since a browser's own reload does not wait for the window's state to be stored. */
  async reload(): Promise<void> {
    // A file that the address names would be opened instead of the editors that were open.
    const address = new URL(this.page.url());
    address.searchParams.delete("payload");
    await this.page.evaluate(`history.replaceState(null, "", ${JSON.stringify(address.href)})`);
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  async goToLine(line: number, column = 1): Promise<void> {
    await this.pick(`:${line}:${column}`, `line ${line}`);
    await expect(this.statusBar).toContainText(`Ln ${line},`);
  }

  async openFile(name: string): Promise<void> {
    await this.explorerRow(name).click();
    await expect(this.page.locator(".tab.active", { hasText: name }).first()).toBeVisible();
  }

  /** VS Code polls a webview for focus. Until it has noticed, it may take the focus back from an editor. */
  async searchGraph(text: string): Promise<void> {
    await this.graph.getByRole("searchbox").fill(text);
    await expect(this.page.locator(".editor-group-container.active .tab.active")).toContainText("Graph of");
  }

  /** VS Code redraws a lens after a scroll, and drops a click that the redrawing splits. */
  async openFromLens(text: string): Promise<void> {
    await expect(async () => {
      if (!(await this.quickInput.isVisible())) await this.editor.getByText(text).click(ATTEMPT);
      await expect(this.quickInput).toBeVisible(ATTEMPT);
    }).toPass(PATIENCE);
  }

  /** Fills the input box that is open, or about to. */
  async answer(title: string, text: string): Promise<void> {
    await expect(this.quickInput.locator(".quick-input-title")).toHaveText(title);
    await this.quickInput.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  async expectHover(target: Locator, text: string): Promise<void> {
    await expect(async () => {
      await this.page.mouse.move(0, 0);
      await target.hover({ force: true, ...ATTEMPT });
      await expect(this.page.locator(".monaco-hover:visible").first()).toContainText(text, ATTEMPT);
    }).toPass(PATIENCE);
    await this.page.mouse.move(0, 0);
    await this.page.keyboard.press("Escape");
  }

  async applyQuickFix(title: string): Promise<void> {
    await expect(this.editor.locator("[class*=codicon-][class*=bulb]").first()).toBeVisible();
    await expect(async () => {
      await this.page.keyboard.press("Control+Period");
      await expect(this.page.locator(".action-widget .monaco-list-row.focused")).toContainText(title, ATTEMPT);
    }).toPass(PATIENCE);
    await this.page.keyboard.press("Enter");
  }

  private async pick(text: string, row: string): Promise<void> {
    await expect(async () => {
      await this.page.keyboard.press("F1");
      await this.quickInput.locator(".quick-input-box input").fill(text, ATTEMPT);
      await this.quickInput.locator(".monaco-list-row", { hasText: row }).first().click(ATTEMPT);
    }).toPass(PATIENCE);
  }
}
