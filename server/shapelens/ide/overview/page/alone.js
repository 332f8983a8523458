// The page as a file of HTML, with no editor beside it.
/** @import { Overview } from "./overview" */
import { part } from "./elements.js";
import { View } from "./view.js";

/** @type {unknown} */
const embedded = JSON.parse(part("overview").textContent);
const graph = /** @type {Overview} */ (embedded);
document.title = `Graph of ${graph.name}`;
new View(() => undefined).receive({ type: "graph", uri: "", graph, selected: null, tried: "" });
