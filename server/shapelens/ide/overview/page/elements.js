const FRAME = `
<header>
  <input id="search" type="search" placeholder="Find a node or tensor" aria-label="Find a node, tensor or operator">
  <span id="count" role="status"></span>
  <button id="errors" title="Go to the next" hidden></button>
  <span id="extent"></span>
  <button id="collapse" title="Go back to the first view">Overview</button>
  <button id="zoom-out" title="Zoom out" aria-label="Zoom out">−</button>
  <button id="zoom-in" title="Zoom in (Ctrl+wheel)" aria-label="Zoom in">+</button>
  <button id="fit" title="Show all that is open">Fit</button>
</header>
<div id="trial" hidden><span id="tried"></span><button id="clear-tried">Clear</button></div>
<main>
  <div id="pane">
    <svg id="canvas" aria-label="Graph">
      <defs>
        <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="7" markerHeight="7"
                markerUnits="userSpaceOnUse" orient="90"><path d="M0 0.5L8 4L0 7.5z"/></marker>
      </defs>
      <g id="scene"><g id="frames"></g><g id="edges"></g><g id="lit"></g><g id="nodes"></g></g>
    </svg>
    <p id="notice">Analysing…</p>
  </div>
  <aside id="panel" aria-label="Selected node" hidden></aside>
</main>`;

/** The only markup that the page parses. The model's text is always set as text. */
export function writeFrame() {
  document.body.insertAdjacentHTML("afterbegin", FRAME);
}

/** @param {string} id */
export function part(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no ${id}`);
  return element;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function html(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
