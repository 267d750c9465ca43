// Registers the event handlers that connect the controls to the sections.

/** A longer spec is printed only if the user has expanded it. */
const MAX_PRINTED_SOURCE_LENGTH = 20_000;

function drawSelection() {
  const test = data.tests[state.test];
  getById("test").value = state.test ?? "";
  getById("step").parentElement.hidden = !data.sequences;
  getById("step").disabled = !test;
  setChildren(
    getById("step"),
    (test?.steps ?? []).map((_, step) => createOption(step, `${step + 1} of ${test.steps.length}`)),
  );
  getById("step").value = state.step;
  if (!test)
    return setChildren(
      getById("chosen"),
      createHtml(
        "p",
        { class: "soft hint" },
        "Choose a test to light the graph. Select a named node to fold or unfold it.",
      ),
    );
  const step = data.sequences && test.steps.length > 0 && `, step ${state.step + 1} of ${test.steps.length}`;
  const title = createHtml(
    "p",
    {},
    createHtml("strong", {}, `Test ${test.id}`, step),
    " ",
    renderVerdict(test),
    " ",
    test.requirements.map(renderRequirementButton),
  );
  setChildren(getById("chosen"), createHtml("div", {}, title, renderTestDetails(test)));
}

function selectStep(test, step) {
  Object.assign(state, { test, step: isPresent(test) ? step : 0 });
  goToSelectedPage();
  [drawSelection, drawGraph, drawTable, scrollToSelection].forEach((draw) => draw());
}

/** Moves the selection by `offset` steps among the visible tests, wrapping around. */
function moveSelection(offset) {
  const columns = listColumns(getVisibleTests());
  const index = columns.findIndex(isSelected);
  const column = columns.at(index < 0 ? Math.min(offset, 0) : (index + offset) % columns.length);
  if (column) selectStep(column.test, column.step);
}

function showRoot(rootIndex) {
  state.root = rootIndex;
  Object.assign(paging, { page: 0, rows: PAGE_ROWS });
  document.querySelectorAll(".result-choice").forEach((container, index) => {
    const change = (event) => preserveFocus(() => showRoot(Number(event.target.value)));
    const createOptions = () =>
      state.filter.roots.map((root, optionIndex) => createOption(optionIndex, data.vertices[root].name));
    const select = isPaged() && createHtml("select", { "data-key": `root ${index}`, change }, createOptions());
    if (select) select.value = rootIndex;
    setChildren(container, select && createHtml("label", {}, `One of ${state.filter.roots.length} results `, select));
  });
  selectStep(state.test, state.step);
}

function setFilter(key) {
  state.filter = parseFilter(key);
  getById("filter").value = key;
  const clear = createHtml("button", { type: "button", class: "hint", click: () => setFilter("") }, "Show everything");
  getById("filtered").hidden = !key;
  setChildren(
    getById("filtered"),
    "The sections below show only what bears on ",
    createHtml("strong", {}, state.filter.name),
    ". ",
    clear,
  );
  showRoot(0);
  drawLists();
}

function setFolding(mode) {
  Object.assign(folding, { mode, open: new Map() });
  drawGraph();
}

function setPrinting(printing) {
  state.printing = printing;
  if (printing && data.source.length <= MAX_PRINTED_SOURCE_LENGTH) openSource();
  drawTable();
  drawLists();
}

function initializePage() {
  const appendOptions = (id, ...options) => setChildren(getById(id), [...getById(id).children], options);
  const createGroup = (label, options) => options.length > 0 && createHtml("optgroup", { label }, options);
  appendOptions(
    "filter",
    createGroup(
      "Results",
      data.roots.map((root) => createOption(`v${root}`, data.vertices[root].name)),
    ),
    createGroup(
      "Requirements",
      data.requirements.map(({ id }, index) => createOption(`r${index}`, id)),
    ),
  );
  appendOptions(
    "test",
    data.tests.map((test, index) => createOption(index, test.id + (isUnsuccessful(test) ? " ✕" : ""))),
  );
  appendOptions(
    "fault-class",
    data.classes.map(({ name }) => createOption(name, name)),
  );
  appendOptions(
    "fault-fate",
    Object.keys(STATUS_SEVERITIES).map((name) => createOption(name, name)),
  );

  const addListener = (id, event, handler) => getById(id).addEventListener(event, () => handler(getById(id).value));
  addListener("filter", "change", setFilter);
  addListener("test", "change", (value) => selectStep(value ? Number(value) : null, 0));
  addListener("step", "change", (value) => selectStep(state.test, Number(value)));
  addListener("previous", "click", () => moveSelection(-1));
  addListener("next", "click", () => moveSelection(1));
  addListener("unfold", "click", () => setFolding("all"));
  addListener("fold", "click", () => setFolding("none"));
  addListener("fault-class", "change", drawFaults);
  addListener("fault-fate", "change", drawFaults);
  addListener("source", "toggle", () => getById("source").open && openSource());
  addEventListener("beforeprint", () => setPrinting(true));
  addEventListener("afterprint", () => setPrinting(false));
  setFilter("");
}

initializePage();
