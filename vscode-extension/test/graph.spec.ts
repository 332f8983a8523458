// The page that `shapelens graph --format html` writes, which is also the one in VS Code.
import { expect, type Locator, type Page, test } from "@playwright/test";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import * as path from "node:path";
import { pathToFileURL } from "node:url";
import { CHECKOUT, SHAPELENS, write } from "./codeServer";

test.use({ viewport: { width: 575, height: 760 } });

function onnx(inputs: string, nodes: string[]): string {
  return `<ir_version: 10, opset_import: ["" : 21]>\ng (${inputs}) => (float[?, ?, ?] y) {\n${nodes.join("\n")}\n}`;
}

function transformer(layers: number): string {
  const layer = (n: number) => `
    ["/encoder/layer.${n}/heads/Shape"] s${n} = Shape<end = 2>(t${n})
    ["/encoder/layer.${n}/heads/Concat"] c${n} = Concat<axis = 0>(s${n}, heads)
    ["/encoder/layer.${n}/heads/Reshape"] r${n} = Reshape(t${n}, c${n})
    ["/encoder/layer.${n}/heads/ReduceSum"] m${n} = ReduceSum<keepdims = 0>(r${n}, last)
    ["/encoder/layer.${n}/MatMul"] p${n} = MatMul(m${n}, w)
    ["/encoder/layer.${n}/Add"] t${n + 1} = Add(t${n}, p${n})`;
  return onnx("float[batch_size, seq, 384] x, float[12, 384] w", [
    "heads = Constant<value_ints = [12, 32]>() last = Constant<value_ints = [3]>() t0 = Relu(x)",
    ...Array.from({ length: layers }, (_, n) => layer(n)),
    `y = Tanh(t${layers})`,
  ]);
}

async function open(page: Page, text: string): Promise<void> {
  const file = test.info().outputPath("graph.html");
  write(file, spawnSync(SHAPELENS, ["graph", "-", "--format", "html"], { input: text }).stdout);
  await page.goto(pathToFileURL(file).href);
}

function box(page: Page, name: string): Locator {
  return page.locator("#nodes").getByRole("button", { name, exact: true });
}

/** Their corners on the screen. */
async function places(page: Page) {
  const boxes = await page.locator("#nodes .halo + .box").all();
  return (await Promise.all(boxes.map((one) => one.boundingBox()))).flatMap((place) => place ?? []);
}

test("twelve layers open as one box, and open into boxes that do not overlap", async ({ page }) => {
  await open(page, transformer(12));
  const repeats = box(page, "encoder/layer.0 … layer.11");
  await expect(repeats).toContainText("×12");
  await expect(page.locator("#nodes > g")).toHaveCount(6);
  for (const one of await page.locator("#nodes .box").all()) await expect(one).toBeInViewport({ ratio: 0.99 });

  for (const name of ["encoder/layer.0 … layer.11", "layer.0", "heads"]) await box(page, name).click();
  await expect(box(page, "/encoder/layer.0/heads/Reshape").locator("text")).toHaveText(
    "Reshape to [batch, seq, 12, 32]",
  );
  const all = await places(page);
  expect(all).toHaveLength(20);
  for (const a of all) {
    const met = all.filter(
      (b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height,
    );
    expect(met).toEqual([a]);
  }
  await page.getByRole("button", { name: "Overview" }).click();
  await expect(page.locator("#nodes > g")).toHaveCount(6);
});

test("search reaches into closed groups and folded nodes, an exact name first, at a readable size", async ({
  page,
}) => {
  await open(page, transformer(12));
  for (let step = 0; step < 5; step++) await page.getByRole("button", { name: "Zoom out" }).click();
  await page.getByRole("searchbox").fill("t1");
  await expect(page.getByRole("status")).toHaveText("1 of 4");
  const add = box(page, "/encoder/layer.0/Add");
  await expect(add).toHaveClass(/selected/);
  await expect(add).toBeInViewport();
  expect((await add.boundingBox())?.height).toBeGreaterThan(35);
  await expect(page.locator("#lit .edge")).toHaveCount(3);

  await page.getByRole("searchbox").fill("c7");
  await expect(page.locator("#panel")).toContainText("Folded into /encoder/layer.7/heads/Reshape");
  await expect(page.getByRole("list", { name: "Outputs" })).toContainText("int64[4] = [batch_size, seq, 12, 32]");
  await expect(box(page, "/encoder/layer.7/heads/Reshape")).toHaveClass(/selected/);
  await expect(add).toHaveCount(0);
});

test("a long edge is cut and marked at both ends, and an unread output shows its shape", async ({ page }) => {
  const chain = Array.from({ length: 20 }, (_, n) => `t${n + 1} = Relu(t${n})`);
  await open(page, onnx("float[2, 3, 4] t0", [...chain, "y = Add(t20, t0)", "spare = Transpose(t0)"]));
  await expect(box(page, "t0").locator(".cut")).toHaveText("⇢ to y");
  await expect(box(page, "spare")).toContainText("[4, 3, 2] unread");
  await expect(page.locator(".node .cut", { hasText: "from t0" })).toHaveCount(1);
  await expect(page.locator(".edge.cut")).toHaveCount(0);
  await box(page, "t0").click();
  await expect(page.locator(".edge.cut")).toHaveCount(1);
});

test("the count of errors leads to an error, and on to its cause", async ({ page }) => {
  await open(page, readFileSync(path.join(CHECKOUT, "examples/caffe/unet-broken.prototxt"), "utf8"));
  await page.keyboard.press("Escape");
  await expect(page.locator("#panel")).toBeHidden();
  await page.getByRole("button", { name: "1 error" }).click();
  await expect(box(page, "join")).toHaveClass(/error.*selected/);
  await page.locator(".problem").getByRole("button", { name: "down2" }).first().click();
  await expect(box(page, "down2")).toHaveClass(/selected/);
  await expect(page.locator(".problem")).toContainText("Concat needs equal heights");
  await expect(page.getByRole("list", { name: "Attributes" })).toContainText("num_output32");
});

test("markup in a name stays text", async ({ page }) => {
  const name = "</script><img src=x>";
  await open(page, `layer { name: "${name}" type: "Input" top: "x" input_param { shape { dim: 8 } } }`);
  await box(page, name).click();
  await expect(page.locator("#panel h2")).toHaveText(`Input ${name}`);
  await expect(page.locator("img")).toHaveCount(0);
});
