// DOM helpers. Text from the data is only ever inserted as a text node or an attribute value.

const getById = (id) => document.getElementById(id);
const formatNumber = (count) => count.toLocaleString("en");
const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const isPresent = (value) => value !== undefined && value !== null && value !== false;

function setChildren(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (isPresent(child)) element.append(child);
  return element;
}

function initializeElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (isPresent(value)) element.setAttribute(name, value);
  }
  return setChildren(element, children);
}

const createHtml = (tag, attributes = {}, ...children) =>
  initializeElement(document.createElement(tag), attributes, children);
const createSvg = (tag, attributes = {}, ...children) =>
  initializeElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const createCode = (...children) => createHtml("code", {}, children);
const createMutedText = (...children) => createHtml("span", { class: "soft" }, children);
const createStatus = (severity, text) => createHtml("span", { class: `status ${severity}` }, text);
const createOption = (value, text) => createHtml("option", { value }, text);

/** Converts the backtick-delimited parts of `text` to code elements. */
const renderInlineCode = (text) => text.split("`").map((part, index) => (index % 2 ? createCode(part) : part));

/** Creates a scrollable container that can receive keyboard focus. */
const createPanel = (label, content) =>
  createHtml("div", { class: "panel", tabindex: 0, role: "group", "aria-label": label }, content);

function createTable(label, headings, rows) {
  const head = createHtml(
    "tr",
    {},
    headings.filter(isPresent).map((heading) => createHtml("th", { scope: "col" }, heading)),
  );
  const createRow = (cells) =>
    createHtml(
      "tr",
      {},
      cells.filter(isPresent).map((cell) => createHtml("td", {}, cell)),
    );
  return createPanel(
    label,
    createHtml("table", {}, createHtml("thead", {}, head), createHtml("tbody", {}, rows.map(createRow))),
  );
}

/** Calls `redraw`, then restores focus to the element with the same `data-key`. */
function preserveFocus(redraw) {
  const key = document.activeElement?.dataset?.key;
  redraw();
  if (key) document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}
