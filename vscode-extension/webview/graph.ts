import "../../server/shapelens/ide/overview/page/graph.css";
import { View } from "../../server/shapelens/ide/overview/page/view.js";
import type { ToPage } from "../src/graph/messages";

const host = acquireVsCodeApi();
const view = new View((message) => host.postMessage(message));
window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => view.receive(data));
host.postMessage({ type: "ready" });
