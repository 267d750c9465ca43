// Renders the list sections. Each is sorted by severity, and initially shows only its first entries.

const [INITIAL_LIST_ROWS, INITIAL_CARDS, PRINTED_ENTRIES] = [15, 5, 500];
/** Maximum number of tests listed for a requirement. Filtering by the requirement lists all of them. */
const MAX_TEST_BUTTONS = 200;

/** Renders the first `screenLimit` of `entries` into the element `id`, with a footer if some are omitted. */
function drawList(id, entries, emptyText, renderEntries, screenLimit = INITIAL_LIST_ROWS) {
  const limit = state.printing ? Math.max(PRINTED_ENTRIES, screenLimit) : screenLimit;
  if (!entries.length) return setChildren(getById(id), emptyText && createHtml("p", { class: "empty" }, emptyText));
  // The footer would take as much space as up to 3 omitted entries.
  const shown = entries.length <= limit + 3 ? entries : entries.slice(0, limit);
  const createMoreButton = (text, nextLimit) => {
    const click = () => preserveFocus(() => drawList(id, entries, emptyText, renderEntries, nextLimit));
    return createHtml("button", { type: "button", "data-key": `${id} ${text}`, click }, text);
  };
  const footer = [
    `The first ${formatNumber(shown.length)} of ${formatNumber(entries.length)}.`,
    createMoreButton("Show more", limit * 5),
    createMoreButton("Show all", Infinity),
  ];
  setChildren(
    getById(id),
    renderEntries(shown),
    shown.length < entries.length && createHtml("p", { class: "more" }, footer),
  );
}

const sortByRank = (entries, rank) => [...entries].sort((a, b) => rank(a) - rank(b));
const renderLineLink = (line) => createHtml("a", { href: `#line-${line}`, click: openSource }, `line ${line}`);
const renderDefinitionName = (definition) =>
  isPresent(definition) ? createCode(data.definitions[definition].name) : "";
const hasResults = data.tests.some((test) => isPresent(test.verdict));

function openSource() {
  const list = getById("source").querySelector("ol");
  const lines = () => data.source.replace(/\n$/, "").split(/\r?\n/);
  if (!list.firstChild)
    setChildren(
      list,
      lines().map((line, index) => createHtml("li", { id: `line-${index + 1}` }, line || " ")),
    );
  getById("source").open = true;
}

/** Renders a source line of the spec, with the span highlighted. */
function renderSourceSpan({ line, before, marked, after, label }, condition) {
  const text = createHtml(
    "span",
    {},
    createCode(before, createHtml("mark", {}, marked), after),
    label && createMutedText(" ← ", renderInlineCode(label)),
  );
  return createHtml(
    "div",
    { class: "place" },
    condition && createHtml("code", { class: "condition" }, condition),
    renderLineLink(line),
    text,
  );
}

/** Renders the problems, failure messages, purposes and remarks of `test`. */
function renderTestDetails(test) {
  return [
    test.problems.map((problem) =>
      createHtml("p", {}, createStatus("bad", "Does not fit the spec: "), " ", renderInlineCode(problem)),
    ),
    test.reasons.map((reason) => createHtml("p", {}, createStatus("bad", "When run: "), " ", renderInlineCode(reason))),
    // The purposes in a suite file may be out of date with the spec.
    test.purpose.map((purpose, index) =>
      createHtml(
        "p",
        {},
        index === 0 && !data.generated && createMutedText("The suite says: "),
        renderInlineCode(purpose),
      ),
    ),
    test.remarks.map((remark) => createHtml("p", { class: "soft" }, renderInlineCode(remark))),
  ];
}

function drawTests() {
  const tests = sortByRank(state.filter.tests, (index) => !isUnsuccessful(data.tests[index]));
  const hasRequirements = data.requirements.length > 0;
  const buildRow = (index, test = data.tests[index]) => [
    renderTestButton(index),
    data.sequences && formatNumber(test.length),
    createHtml("div", { class: "story" }, renderTestDetails(test)),
    hasRequirements && test.requirements.map(renderRequirementButton),
    hasResults && [renderVerdict(test)],
  ];
  const headings = [
    "Test",
    data.sequences && "Steps",
    "What it is for",
    hasRequirements && "Requirements",
    hasResults && "Result",
  ];
  drawList("test-list", tests, "No test.", (shown) =>
    createTable(
      "Tests",
      headings,
      shown.map((index) => buildRow(index)),
    ),
  );
}

function getRequirementStatus({ tests, missed, undecided, untested }) {
  const countTests = (predicate) => tests.filter((index) => predicate(data.tests[index])).length;
  const [stale, failed] = [
    countTests((entry) => entry.problems.length),
    countTests((entry) => !entry.problems.length && isUnsuccessful(entry)),
  ];
  const issues = [
    !tests.length && [createStatus("warning", "no test"), " ", createMutedText(renderInlineCode(untested))],
    stale > 0 && createStatus("bad", `${formatCount(stale, "test")} stale`),
    failed > 0 && createStatus("bad", `${formatCount(failed, "test")} did not pass`),
    missed > 0 && createStatus("bad", `${formatCount(missed, "fault")} missed`),
    undecided > 0 && createStatus("warning", `${formatCount(undecided, "fault")} open`),
  ].filter(Boolean);
  return {
    issues,
    cell: issues.length
      ? issues.map((entry) => createHtml("p", {}, entry))
      : createStatus("good", hasResults ? "passed" : "has tests"),
  };
}

function drawRequirements() {
  const { requirement: selectedId } = state.filter;
  const isVisible = (requirement) =>
    selectedId ? requirement.id === selectedId : !state.filter.key || requirement.definitions.some(passesFilter);
  const requirements = sortByRank(
    data.requirements.filter(isVisible),
    (requirement) => !getRequirementStatus(requirement).issues.length,
  );
  const buildRow = (requirement) => [
    renderRequirementButton(requirement.id),
    requirement.places.map(({ name, description, line }) =>
      createHtml(
        "p",
        {},
        createCode(name),
        description && [" ", renderInlineCode(description)],
        " ",
        createMutedText("(", renderLineLink(line), ")"),
      ),
    ),
    [
      requirement.tests.slice(0, MAX_TEST_BUTTONS).map((index) => renderTestButton(index)),
      requirement.tests.length > MAX_TEST_BUTTONS &&
        createMutedText(` and ${formatNumber(requirement.tests.length - MAX_TEST_BUTTONS)} more`),
    ],
    getRequirementStatus(requirement).cell,
  ];
  const emptyText = data.requirements.length ? "None here." : "The spec has no requirement IDs.";
  drawList("requirement-list", requirements, emptyText, (shown) =>
    createTable("Requirements", ["ID", "Stated by", "Tests", "Status"], shown.map(buildRow)),
  );
}

const matchesFilter = (entry) =>
  !isPresent(entry.definition) ||
  passesFilter(entry.definition) ||
  entry.requirements?.includes(state.filter.requirement);
const createCard = (...children) => createHtml("div", { class: "panel card" }, children);

function drawFindings() {
  const severities = { defect: "bad", undecided: "warning", remark: "" };
  const renderFinding = (finding) =>
    createCard(
      createHtml(
        "p",
        {},
        createStatus(severities[finding.level], `${finding.level}:`),
        " ",
        renderInlineCode(finding.message),
        " ",
        finding.requirements.map(renderRequirementButton),
      ),
      finding.evidence.map((sentence) => createHtml("p", { class: "soft" }, renderInlineCode(sentence))),
      finding.places.map((part) => renderSourceSpan(part)),
    );
  drawList(
    "finding-list",
    data.findings.filter(matchesFilter),
    "None.",
    (shown) => shown.map(renderFinding),
    INITIAL_CARDS,
  );
}

function drawInfeasible() {
  const renderInfeasible = (constraint) =>
    createCard(
      createHtml(
        "p",
        {},
        renderInlineCode(constraint.purpose),
        " ",
        constraint.requirements.map(renderRequirementButton),
      ),
      createHtml(
        "p",
        { class: "soft" },
        constraint.conflict.length === 1 ? "This never holds:" : "These cannot all hold:",
      ),
      constraint.conflict.map((part) => renderSourceSpan(part.place, part.text)),
    );
  drawList(
    "infeasible-list",
    data.infeasible.filter(matchesFilter),
    "None.",
    (shown) => shown.map(renderInfeasible),
    INITIAL_CARDS,
  );
  const buildRow = (constraint) => [
    renderLineLink(constraint.line),
    renderInlineCode(constraint.purpose),
    renderGoalStatus(constraint.fate, constraint.reason),
  ];
  const renderTable = (shown) => [
    createHtml("h3", {}, "Other constraints that have no test"),
    createTable("Constraints", ["Line", "Constraint", "Outcome"], shown.map(buildRow)),
  ];
  drawList("open-list", data.unmet.filter(matchesFilter), null, renderTable);
}

const STATUS_SEVERITIES = {
  missed: "bad",
  undecided: "warning",
  "no decimal test": "warning",
  "no float test": "warning",
  equivalent: "",
  detected: "good",
};
const renderGoalStatus = (status, detail) => [
  createStatus(STATUS_SEVERITIES[status], status),
  " ",
  typeof detail === "number" ? renderTestButton(detail) : createMutedText(detail),
];

/** Flattens `data.faults`, which is grouped by node and stores each fault as an array to reduce the page size. */
const faults = data.faults.flatMap(({ definition, line, written, changes }) =>
  changes.map(([kind, faulty, fate, detail]) => ({ definition, line, written, kind, faulty, fate, detail })),
);

function drawFaults() {
  const [kind, status] = [getById("fault-class").value, getById("fault-fate").value];
  const matching = faults.filter(
    (fault) => (!kind || fault.kind === kind) && (!status || fault.fate === status) && passesFilter(fault.definition),
  );
  const ordered = Object.keys(STATUS_SEVERITIES).flatMap((name) => matching.filter((fault) => fault.fate === name));
  const buildRow = (fault) => [
    [renderDefinitionName(fault.definition), " ", createMutedText("(", renderLineLink(fault.line), ")")],
    fault.kind,
    createCode(fault.written),
    createCode(fault.faulty),
    createHtml("span", { class: "fate" }, renderGoalStatus(fault.fate, fault.detail)),
  ];
  drawList("fault-list", ordered, "None.", (shown) =>
    createTable("Faults", ["In", "Class", "As written", "With the fault", "Outcome"], shown.map(buildRow)),
  );
}

function drawPairs() {
  if (!data.pairs) return drawList("pair-list", [], "Not sought, as the decisions have too many causes.");
  const pairs = sortByRank(data.pairs.filter(matchesFilter), (entry) => !entry.unique.reason + !entry.masking.reason);
  const renderPair = ({ steps, reason }) =>
    steps ? steps.map(([test, step]) => renderTestButton(test, step)) : createMutedText(renderInlineCode(reason));
  const buildRow = (entry) => [
    createHtml("p", { class: "wraps" }, renderInlineCode(entry.decision)),
    createCode(entry.cause),
    renderPair(entry.unique),
    renderPair(entry.masking),
  ];
  const headings = ["Decision", "Cause", "Unique-cause (true, false)", "Masking (true, false)"];
  drawList("pair-list", pairs, "None.", (shown) => createTable("MC/DC pairs", headings, shown.map(buildRow)));
}

function drawLists() {
  [drawTests, drawRequirements, drawFindings, drawInfeasible, drawFaults, drawPairs].forEach((draw) => draw());
}
