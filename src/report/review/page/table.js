// The decision table: a column for each step of each test.

const [PAGE_COLUMNS, PAGE_ROWS] = [40, 120];
/** In print, the maximum width of a table block in characters, and the maximum total number of columns. */
const [PRINTED_WIDTH, PRINTED_COLUMNS] = [122, 400];

const paging = { page: 0, rows: PAGE_ROWS };

const listColumns = (tests) =>
  tests
    .filter((test) => data.tests[test].drawn)
    .flatMap((test) => Array.from({ length: data.tests[test].steps.length || 1 }, (_, step) => ({ test, step })));

const getCodeText = (vertex) => vertex.lines.flatMap(({ style, text }) => (style === "code" ? text : [])).join(" ");

/** Groups the rows that the visible results depend on. The `value` of a row reads its cell from a step. */
function buildRowGroups() {
  const roots = getVisibleRoots();
  const vertices = [...findConeVertices(roots)].sort((a, b) => a - b);
  const readers = new Map();
  for (const id of vertices) {
    for (const variable of [...data.vertices[id].reads, data.vertices[id].variable].filter(isPresent)) {
      if (!readers.has(variable)) readers.set(variable, []);
      readers.get(variable).push(id);
    }
  }
  const isWholeSpec = !state.filter.key && !isPaged();
  const buildVariableRows = (isState) =>
    data.variables.flatMap(({ name, unit, state, truth }, index) => {
      if (state !== isState || !(isWholeSpec || readers.has(index))) return [];
      const value = (step) => ({
        text: step.variables[index],
        truth: truth ? step.variables[index] === "T" : undefined,
        boundary: readers.get(index)?.some((id) => getVertexValue(step, id).boundary),
      });
      return { name, unit, value };
    });
  const buildVertexRow = (id) => ({
    name: data.vertices[id].name ?? getCodeText(data.vertices[id]),
    formula: data.vertices[id].kind === "cause" && data.vertices[id].name && getCodeText(data.vertices[id]),
    value: (step) => ({ ...getVertexValue(step, id), expected: step.expected[id], actual: step.actual[id] }),
  });
  const filterByKind = (kind) =>
    vertices.filter((id) => data.vertices[id].kind === kind && !isPresent(data.vertices[id].variable));
  const sortByRootOrder = (ids) => ids.sort((a, b) => data.roots.indexOf(a) - data.roots.indexOf(b));
  return [
    { name: "Inputs", rows: buildVariableRows(false) },
    { name: "State", rows: buildVariableRows(true) },
    { name: "Causes", rows: filterByKind("cause").map(buildVertexRow) },
    { name: "Nodes", rows: roots.filter((id) => data.vertices[id].kind === "inner").map(buildVertexRow) },
    { name: "Results", rows: sortByRootOrder(filterByKind("result")).map(buildVertexRow), class: "results" },
    { name: "Next state", rows: sortByRootOrder(filterByKind("next")).map(buildVertexRow) },
  ].filter((group) => group.rows.length);
}

const isSelected = (column) => column.test === state.test && column.step === state.step;

function renderCell(row, column) {
  const step = data.tests[column.test].steps[column.step];
  const { text, truth, boundary, expected, actual } = step ? row.value(step) : { text: "–" };
  const hasMismatch = isPresent(expected) || isPresent(actual);
  const classes = [
    truth,
    boundary && "boundary",
    hasMismatch && "bad",
    isSelected(column) && "chosen",
    data.sequences && column.step === 0 && "opens",
  ];
  return createHtml(
    "td",
    { class: classes.filter((className, index) => index === 0 || className).join(" ") },
    boundary && createHtml("span", { role: "img", "aria-label": "boundary" }, "◆ "),
    text,
    isPresent(expected) && createHtml("small", {}, `suite: ${expected}`),
    isPresent(actual) && createHtml("small", {}, `got ${actual}`),
  );
}

function renderBlock(groups, columns) {
  const renderHeading = (column) => {
    const click = () => preserveFocus(() => selectStep(isSelected(column) ? null : column.test, column.step));
    const name = formatStepName(column.test, column.step);
    const attributes = {
      type: "button",
      class: "chip",
      "aria-pressed": `${isSelected(column)}`,
      "data-key": `column ${name}`,
      click,
    };
    return createHtml(
      "th",
      { scope: "col" },
      createHtml("button", attributes, name),
      column.step === 0 && renderVerdict(data.tests[column.test]),
    );
  };
  const renderLabel = ({ name, unit, formula }) =>
    createHtml("span", {}, name, unit && ` (${unit})`, formula && [" ", createHtml("small", {}, formula)]);
  const renderRow = (row) =>
    createHtml(
      "tr",
      {},
      createHtml("th", { scope: "row" }, renderLabel(row)),
      columns.map((column) => renderCell(row, column)),
    );
  // Up to 3 result rows are pinned, so that they stay visible while the table scrolls.
  const isPinned = (group) => group.class && group === groups.at(-1) && group.rows.length <= 3;
  const renderGroup = (group) =>
    createHtml(
      "tbody",
      { class: isPinned(group) ? `${group.class} pinned` : group.class },
      createHtml(
        "tr",
        { class: "group" },
        createHtml("th", { scope: "rowgroup" }, group.name),
        createHtml("td", { colspan: columns.length }),
      ),
      group.rows.slice(0, paging.rows).map(renderRow),
    );
  const head = createHtml(
    "tr",
    {},
    createHtml("th", { scope: "col" }, data.sequences ? "Test and step" : "Test"),
    columns.map(renderHeading),
  );
  return createPanel("Decision table", createHtml("table", {}, createHtml("thead", {}, head), groups.map(renderGroup)));
}

function splitForPrinting(groups, columns) {
  const rows = groups.flatMap((group) => group.rows.slice(0, paging.rows));
  const findMaxLength = (texts) => texts.reduce((width, text) => Math.max(width, text.length), 0);
  const margin = Math.min(45, findMaxLength(rows.map((row) => row.name + (row.unit || row.formula || ""))) + 6);
  const blocks = [];
  let usedWidth = Infinity;
  for (const column of columns) {
    const width =
      findMaxLength([
        formatStepName(column.test, column.step),
        ...rows.map((row) => renderCell(row, column).textContent.replace("◆ ", "")),
      ]) + 3;
    if (usedWidth + width > PRINTED_WIDTH) {
      blocks.push([]);
      usedWidth = margin;
    }
    usedWidth += width;
    blocks.at(-1).push(column);
  }
  return blocks;
}

function drawTable() {
  const [groups, tests] = [buildRowGroups(), getVisibleTests()];
  const allColumns = listColumns(tests);
  const omittedCount = tests.filter((test) => !data.tests[test].drawn).length;
  const omissionNote =
    omittedCount > 0 && `The page has no room for the values of ${formatCount(omittedCount, "test")}.`;
  if (!allColumns.length)
    return setChildren(getById("grid"), createHtml("p", { class: "empty" }, omissionNote || "No test."));
  const firstIndex = state.printing ? 0 : paging.page * PAGE_COLUMNS;
  const columns = allColumns.slice(firstIndex, firstIndex + (state.printing ? PRINTED_COLUMNS : PAGE_COLUMNS));
  const createButton = (text, enabled, change) => {
    const click = () => preserveFocus(() => drawTable(change()));
    return createHtml("button", { type: "button", disabled: !enabled && "", "data-key": text, click }, text);
  };
  const hiddenRowCount = groups.reduce((sum, group) => sum + Math.max(0, group.rows.length - paging.rows), 0);
  const { scrollLeft, scrollTop } = getById("grid").firstElementChild ?? {};
  setChildren(
    getById("grid"),
    (state.printing ? splitForPrinting(groups, columns) : [columns]).map((part) => renderBlock(groups, part)),
    createHtml(
      "p",
      { class: "more" },
      tests.length < data.tests.length &&
        createHtml(
          "span",
          {},
          `Shown: the ${formatCount(tests.length, "test")} for ` +
            `${state.filter.name ?? data.vertices[getVisibleRoots()[0]].name}, ` +
            `of ${formatNumber(data.tests.length)} in all.`,
        ),
      omissionNote && createHtml("span", {}, omissionNote),
      columns.length < allColumns.length && [
        createHtml(
          "span",
          {},
          `Columns ${formatNumber(firstIndex + 1)} to ${formatNumber(firstIndex + columns.length)} ` +
            `of ${formatNumber(allColumns.length)}.`,
        ),
        createButton("Earlier", firstIndex > 0, () => paging.page--),
        createButton("Later", firstIndex + columns.length < allColumns.length, () => paging.page++),
      ],
      hiddenRowCount > 0 && [
        createHtml("span", {}, `${formatCount(hiddenRowCount, "row")} not shown.`),
        createButton("More rows", true, () => (paging.rows *= 3)),
      ],
    ),
  );
  getById("grid").firstElementChild.scrollTo(scrollLeft, scrollTop);
}

function scrollToSelection() {
  const [container, selectedCell] = [getById("grid").firstElementChild, getById("grid").querySelector("td.chosen")];
  if (!selectedCell) return;
  const [minScroll, maxScroll] = [
    selectedCell.offsetLeft + selectedCell.offsetWidth - container.clientWidth,
    selectedCell.offsetLeft - selectedCell.parentElement.firstChild.offsetWidth,
  ];
  container.scrollLeft = Math.min(Math.max(container.scrollLeft, minScroll), maxScroll);
}

/** Switches to the page that contains the selected step, if there is one. */
function goToSelectedPage() {
  const index = listColumns(getVisibleTests()).findIndex(isSelected);
  if (index >= 0) paging.page = Math.floor(index / PAGE_COLUMNS);
}
