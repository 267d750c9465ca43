// Draws each result as a tree with one row per leaf, so that any node can be collapsed and no edges cross.
// A shared node is drawn once per use, and is initially collapsed after its first occurrence.

const [RADIUS, LINE_HEIGHT, ROW_GAP, COLUMN_GAP, MARGIN] = [13, 16, 19, 46, 22];
/** Maximum number of rows of a tree initially, and after "Unfold all". */
const [INITIAL_ROW_LIMIT, MAX_ROWS] = [16, 2000];
const [INITIAL_DEPTH_LIMIT, MAX_DEPTH] = [12, 200];
/** Maximum number of variable values, and of operands, drawn for one node. Up to 3 controlling operands are added. */
const MAX_OPERANDS = 100;
/** A tree that would need a smaller scale scrolls instead. */
const MIN_SCALE = 0.82;
/** In print, a taller tree spans several pages instead of being scaled to one. */
const MAX_SINGLE_PAGE_HEIGHT = 1400;

/** `open` maps the path of a node to the user's override; `mode` sets the default for all other nodes. */
const folding = { mode: "fit", open: new Map() };

const canvasContext = document.createElement("canvas").getContext("2d");

function measureTextWidth({ style, text }) {
  const family = style === "words" ? 'Arial, Helvetica, "Liberation Sans"' : 'Menlo, Consolas, "DejaVu Sans Mono"';
  const fallback = style === "words" ? "sans-serif" : "monospace";
  canvasContext.font = `${style === "name" ? "bold " : ""}12px ${family}, ${fallback}`;
  return canvasContext.measureText(text).width;
}

/** Returns the indexes of the operands that are drawn. */
function selectVisibleOperands({ edges, firstEdge }, step) {
  const indexes = edges.map((_, index) => index);
  const controlling = indexes.slice(MAX_OPERANDS).filter((index) => step?.decides[firstEdge + index] === "1");
  // In a long choice, the last controlling operand is the branch that is taken.
  return [...indexes.slice(0, MAX_OPERANDS), ...controlling.slice(-3)];
}

/** Returns the nodes of the tree in breadth-first order. `expandedIds` has the vertices expanded elsewhere. */
function buildTree(root, expandedIds, depthLimit, overrides, step) {
  const nodes = [{ id: root, path: `${root}`, depth: 0 }];
  let rowCount = 1;
  for (const node of nodes) {
    const { edges, firstEdge, name } = (node.vertex = data.vertices[node.id]);
    // A collapsed anonymous gate is uninformative, so it gets higher depth and row limits.
    const [extraDepth, rowLimit] = name ? [0, INITIAL_ROW_LIMIT] : [3, 3 * INITIAL_ROW_LIMIT];
    const isWithinRowLimit =
      rowCount + Math.min(edges.length, MAX_OPERANDS) - 1 <= (folding.mode === "fit" ? rowLimit : MAX_ROWS);
    const shouldExpand = { fit: !name || !expandedIds.has(node.id), all: true, none: !name }[folding.mode];
    const byDefault = node.depth === 0 || (shouldExpand && isWithinRowLimit && node.depth < depthLimit + extraDepth);
    node.open = edges.length > 0 && (overrides.get(node.path) ?? byDefault);
    node.foldable = edges.length > 0 && (Boolean(name) || !byDefault);
    node.children = (node.open ? selectVisibleOperands(node.vertex, step) : []).map((index) => {
      const [id, negated, masks] = edges[index];
      const [edge, path] = [firstEdge + index, `${node.path}.${index}`];
      return { id, negated, masks, parent: node, edge, path, depth: node.depth + 1 };
    });
    if (node.open) {
      expandedIds.add(node.id);
      rowCount += node.children.length - 1;
    }
    for (const child of node.children) nodes.push(child);
  }
  return nodes;
}

function measureNode(node, step) {
  const formatValueLine = (index) => ({
    style: "reading",
    text: `${data.variables[index].name} is ${step.variables[index]}`,
  });
  const [reads, operands] = [step ? node.vertex.reads : [], node.open ? node.vertex.edges : []];
  const formatTruncationNote = (shownCount, items, noun) =>
    shownCount < items.length
      ? [{ style: "words", text: `${formatNumber(shownCount)} of ${formatCount(items.length, noun)} shown` }]
      : [];
  node.lines = [
    ...node.vertex.lines,
    ...reads.slice(0, MAX_OPERANDS).map(formatValueLine),
    ...formatTruncationNote(MAX_OPERANDS, reads, "value"),
    ...formatTruncationNote(node.children.length, operands, "operand"),
  ];
  node.value = step && getVertexValue(step, node.id);
  if (step && node.vertex.kind === "branch")
    node.value = node.value.truth ? { text: "taken" } : { text: "not taken", truth: false };
  node.isSensitized = step && (!node.parent || (node.parent.isSensitized && step.decides[node.edge] === "1"));
  node.indent = node.vertex.symbol ? 2 * RADIUS + 6 : 10;
  node.tagWidth = step ? Math.max(16, measureTextWidth({ style: "code", text: node.value.text }) + 8) : 0;
  const text = node.lines.reduce((maxWidth, line) => Math.max(maxWidth, measureTextWidth(line)), node.tagWidth);
  node.width = node.lines.length ? Math.ceil(node.indent + text + 10) : 2 * RADIUS;
  node.height = node.lines.length ? node.lines.length * LINE_HEIGHT + 14 : 2 * RADIUS;
}

/** Assigns `y` to `node` and its descendants, starting at `top`. Returns the bottom of the subtree. */
function assignYCoordinates(node, top) {
  const bottom = node.children.reduce((end, child) => assignYCoordinates(child, end + ROW_GAP), top - ROW_GAP);
  const middle = node.open ? (node.children[0].y + node.children.at(-1).y) / 2 : 0;
  // The offset is capped, so that the root of a tall tree stays in the viewport.
  node.y = Math.max(Math.min(middle, top + 360), top + node.height / 2);
  return Math.max(bottom, node.y + node.height / 2);
}

function computeLayout(nodes, step) {
  nodes.forEach((node) => measureNode(node, step));
  for (const node of [...nodes].reverse()) {
    node.column = node.children.reduce((column, child) => Math.max(column, child.column + 1), 0);
    for (const child of node.children) if (child.vertex.kind === "branch") child.column = node.column - 1;
  }
  const widths = [];
  for (const node of nodes) widths[node.column] = Math.max(widths[node.column] ?? 0, node.width);
  const leaves = new Map(nodes.filter((node) => node.column === 0).map((node) => [node.id, node]));
  const restrictions = data.restrictions.filter(({ members }) => members.every(([id]) => leaves.has(id)));
  const columnXs = [MARGIN + (restrictions.length ? 2 * RADIUS + COLUMN_GAP : 0)];
  widths.forEach((width, column) => columnXs.push(columnXs[column] + width + COLUMN_GAP));
  for (const node of nodes) {
    node.x = columnXs[node.column];
    if (node.lines.length && (node.column === 0 || node.vertex.kind === "branch")) node.width = widths[node.column];
  }
  const height = assignYCoordinates(nodes[0], MARGIN) + MARGIN;
  return { nodes, leaves, restrictions, height, width: columnXs.at(-1) - COLUMN_GAP + MARGIN };
}

/** Lays out the deepest tree that fits `availableWidth`. The depth is independent of the selection and overrides. */
function fitTree(root, expandedIds, availableWidth) {
  const measureWidthAtDepth = (depth) =>
    computeLayout(buildTree(root, new Set(expandedIds), depth, new Map()), data.tests[0]?.steps[0]).width;
  let depth = folding.mode === "fit" ? INITIAL_DEPTH_LIMIT : MAX_DEPTH;
  while (folding.mode === "fit" && depth > 1 && measureWidthAtDepth(depth) * MIN_SCALE > availableWidth) depth--;
  return computeLayout(buildTree(root, expandedIds, depth, folding.open, getSelectedStep()), getSelectedStep());
}

function getHighlightClass(node, truth) {
  if (!node.value) return "";
  return node.isSensitized ? `lit ${node.value.truth === undefined ? "other" : truth}` : "aside";
}

const formatCurve = (x, y, endX, endY) => `C${(x + endX) / 2} ${y} ${(x + endX) / 2} ${endY} ${endX} ${endY}`;
const createRectangle = (kind, x, y, width, height, rx) =>
  createSvg("rect", { class: kind, x, y: y - height / 2, width, height, rx });

function renderEdgeLabel(symbol, x, y, classes = "") {
  const text = createSvg(
    "text",
    { class: symbol === "~" ? "sign" : "letter", x, y: y + (symbol === "~" ? 5 : 4) },
    symbol,
  );
  return createSvg(
    "g",
    { class: `mark ${classes}` },
    createSvg("circle", { class: "shape", cx: x, cy: y, r: 8 }),
    text,
  );
}

function renderLink(node) {
  const [bend, classes] = [node.parent.x - COLUMN_GAP, getHighlightClass(node, node.value?.truth !== node.negated)];
  const d = `M${node.x + node.width} ${node.y}H${bend}${formatCurve(bend, node.y, node.parent.x, node.parent.y)}`;
  const y = node.y + (node.parent.y - node.y) * 0.09;
  return {
    isSensitized: node.isSensitized,
    line: createSvg("path", { class: `link ${classes} ${node.masks ? "dashed" : ""}`, d }),
    mark:
      (node.negated || node.masks) &&
      renderEdgeLabel(
        node.masks ? "M" : "~",
        ...(bend - node.x - node.width > 30 ? [bend - 8, node.y] : [bend + 12, y]),
        classes,
      ),
  };
}

function renderNode(node) {
  const { x, y, width, height, lines, vertex } = node;
  const inset = vertex.symbol && lines.length ? RADIUS : 0;
  const radius = !lines.length || vertex.kind === "branch" ? RADIUS : 5;
  const [top, right] = [y - height / 2, x + width];
  const toggle = () => {
    folding.open.set(node.path, !node.open);
    preserveFocus(drawGraph);
  };
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    toggle();
  };
  const button = {
    role: "button",
    tabindex: 0,
    "aria-expanded": `${node.open}`,
    "data-key": node.path,
    click: toggle,
    keydown,
  };
  return createSvg(
    "g",
    {
      class: `figure ${vertex.kind} ${getHighlightClass(node, node.value?.truth)}`,
      "data-name": vertex.name,
      ...(node.foldable && button),
    },
    node.foldable && !node.open && createRectangle("shape", x + inset - 4, y + 4, width - inset, height, radius),
    createRectangle("shape", x + inset, y, width - inset, height, radius),
    inset > 0 && createRectangle("shape", x, y, 2 * RADIUS, 2 * RADIUS, RADIUS),
    vertex.symbol && createSvg("text", { class: "sign", x: x + RADIUS, y: y + 5 }, vertex.symbol),
    lines.map(({ style, text }, index) =>
      createSvg("text", { class: style, x: x + node.indent, y: top + 19 + index * LINE_HEIGHT }, text),
    ),
    node.value && [
      createRectangle("tag", right + 7 - node.tagWidth, top - 1, node.tagWidth, 16, 8),
      createSvg("text", { class: "value", x: right + 7 - node.tagWidth / 2, y: top + 3 }, node.value.text),
    ],
    node.foldable && [
      createRectangle("toggle", right - 7, top + height, 14, 14, 3),
      createSvg("text", { class: "letter", x: right, y: top + height + 4 }, node.open ? "−" : "+"),
    ],
  );
}

function renderConstraints({ restrictions, leaves }) {
  const getMeanY = ({ members }) => members.reduce((sum, [id]) => sum + leaves.get(id).y, 0) / members.length;
  let y = -Infinity;
  return [...restrictions]
    .sort((a, b) => getMeanY(a) - getMeanY(b))
    .map((restriction) => {
      y = Math.max(getMeanY(restriction), y + 2 * RADIUS + 6);
      const start = MARGIN + 2 * RADIUS;
      const lines = restriction.members.map(([id, negated], index) => {
        const end = leaves.get(id);
        return [
          createSvg("path", { class: "link dashed", d: `M${start} ${y}${formatCurve(start, y, end.x, end.y)}` }),
          restriction.letter === "R" &&
            index === 1 &&
            createSvg("path", { class: "head", d: `M${end.x} ${end.y}l-9 -4v8z` }),
          negated && renderEdgeLabel("~", (start + end.x) / 2, (y + end.y) / 2),
        ];
      });
      const letter = createSvg("text", { class: "letter", x: MARGIN + RADIUS, y: y + 4 }, restriction.letter);
      return [
        lines,
        createSvg(
          "g",
          { class: "restriction" },
          createRectangle("shape", MARGIN, y, 2 * RADIUS, 2 * RADIUS, RADIUS),
          letter,
        ),
      ];
    });
}

function renderTree(layout) {
  const { nodes, width, height } = layout;
  const links = nodes
    .slice(1)
    .map(renderLink)
    .sort((a, b) => Boolean(a.isSensitized) - Boolean(b.isSensitized));
  const style = `width: min(100%, ${width}px); min-width: ${Math.floor(width * MIN_SCALE)}px`;
  const drawing = createSvg(
    "svg",
    { class: "graph", viewBox: `0 0 ${width} ${height}`, style, role: "group", "aria-label": nodes[0].vertex.name },
    links.map(({ line }) => line),
    links.map((link) => link.mark),
    renderConstraints(layout),
    nodes.map(renderNode),
  );
  return createHtml("div", { class: height > MAX_SINGLE_PAGE_HEIGHT ? "tree tall" : "tree" }, drawing);
}

function renderGraphNotes(layouts) {
  const nodes = layouts.flatMap((layout) => layout.nodes);
  const symbols = data.signs.filter(([symbol]) => nodes.some((node) => node.vertex.symbol === symbol));
  if (nodes.some((node) => node.negated && !node.masks)) symbols.push(["~", "not"]);
  if (nodes.some((node) => node.masks)) symbols.push(["M", "masks"]);
  for (const { letter, meaning } of layouts.flatMap((layout) => layout.restrictions)) symbols.push([letter, meaning]);
  const legend = [
    ...new Set(symbols.map((symbol) => symbol.join(" "))),
    getSelectedStep() && "heavy lines decide the result",
  ];
  const definitions = findConeDefinitions(getVisibleRoots());
  const constants = [...definitions]
    .sort((a, b) => a - b)
    .map((entry) => data.definitions[entry])
    .filter((entry) => isPresent(entry.value));
  const variables = new Set(
    [...findConeVertices(getVisibleRoots())].flatMap((id) => [...data.vertices[id].reads, data.vertices[id].variable]),
  );
  const assumed = data.assumptions.filter(
    (entry) =>
      entry.variables.some((index) => variables.has(index)) ||
      entry.definitions.some((index) => definitions.has(index)),
  );
  return [
    createHtml("p", {}, legend.filter(Boolean).join(" · ")),
    constants.length > 0 &&
      createHtml(
        "p",
        {},
        "Constants: ",
        createCode(constants.map((entry) => `${entry.name} = ${entry.value}`).join(", ")),
      ),
    assumed.map(({ text, description }) =>
      createHtml("p", {}, "Assumed: ", createCode(text), description && [" (", renderInlineCode(description), ")"]),
    ),
  ];
}

function drawGraph() {
  const [container, expandedIds] = [getById("drawing"), new Set(getVisibleRoots())];
  const scrollPositions = [...container.children].map((item) => [item.scrollLeft, item.scrollTop]);
  const layouts = getVisibleRoots().map((root) =>
    fitTree(root, expandedIds, Math.max(container.parentElement.clientWidth, 1000)),
  );
  setChildren(
    container,
    layouts.length ? layouts.map(renderTree) : createHtml("p", { class: "card soft" }, "Nothing to draw."),
  );
  container.style.flexBasis = `${layouts.reduce((widest, item) => Math.max(widest, item.width), 560)}px`;
  scrollPositions.forEach((scrollPosition, index) => container.children[index]?.scrollTo(...scrollPosition));
  setChildren(getById("graph-notes"), renderGraphNotes(layouts));
}
