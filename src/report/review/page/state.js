// The embedded report data, and the selection and filter state.

const data = JSON.parse(getById("data").textContent);

/** With more vertices than this, the graph and the table show one result at a time. */
const MAX_UNPAGED_VERTICES = 90;

const state = {
  filter: null,
  /** Index into `filter.roots`, used if results are shown one at a time. */
  root: 0,
  test: null,
  step: 0,
  printing: false,
};

/** Returns the set of items that are reachable from `starts`, including `starts`. */
function computeClosure(starts, getSuccessors) {
  const reachable = new Set(starts);
  for (const item of reachable) for (const successor of getSuccessors(item)) reachable.add(successor);
  return reachable;
}

const findConeVertices = (roots) =>
  computeClosure(roots, (vertex) => data.vertices[vertex].edges.map(([from]) => from));
const findConeDefinitions = (roots) =>
  computeClosure(
    roots.map((root) => data.vertices[root].definition),
    (definition) => data.definitions[definition].uses,
  );
const allTestIndexes = data.tests.map((_, index) => index);
const isUnsuccessful = (test) => test.problems.length > 0 || (isPresent(test.verdict) && test.verdict !== "passed");

/** Returns the tests that are credited in any of `definitions`, and all stale or unsuccessful tests. */
const findRelatedTests = (definitions) =>
  allTestIndexes.filter(
    (index) =>
      isUnsuccessful(data.tests[index]) || data.tests[index].credits.some((definition) => definitions.has(definition)),
  );

/** Parses a filter `key`: empty, `v` and a vertex index, or `r` and a requirement index. */
function parseFilter(key) {
  const index = Number(key.slice(1));
  if (key.startsWith("v")) {
    const definitions = findConeDefinitions([index]);
    return { key, name: data.vertices[index].name, roots: [index], definitions, tests: findRelatedTests(definitions) };
  }
  if (key.startsWith("r")) {
    const { id, roots, tests, definitions } = data.requirements[index];
    return { key, name: id, requirement: id, roots, tests, definitions: new Set(definitions) };
  }
  return { key, roots: data.roots, tests: allTestIndexes };
}

const passesFilter = (definition) => state.filter.definitions?.has(definition) ?? true;
const isPaged = () => state.filter.roots.length > 1 && findConeVertices(state.filter.roots).size > MAX_UNPAGED_VERTICES;
const getVisibleRoots = () => (isPaged() ? [state.filter.roots[state.root]] : state.filter.roots);
const getVisibleTests = () =>
  isPaged() && !state.filter.key ? findRelatedTests(findConeDefinitions(getVisibleRoots())) : state.filter.tests;
const getSelectedStep = () => data.tests[state.test]?.steps[state.step];
const formatStepName = (test, step) => data.tests[test].id + (data.sequences ? `.${step + 1}` : "");

/** `step.truths` has one character per vertex: T or F (lowercase at a boundary), or - for a non-Boolean value. */
function getVertexValue(step, vertex) {
  const code = step.truths[vertex];
  if (code === "-") return { text: step.others[vertex] };
  const text = code.toUpperCase();
  return { text, truth: text === "T", boundary: text !== code };
}

const VERDICT_SEVERITIES = { passed: "good", failed: "bad", error: "bad", stale: "bad", skipped: "warning" };

function renderVerdict(test) {
  if (test.problems.length) return createStatus("bad", "stale");
  return isPresent(test.verdict) && createStatus(VERDICT_SEVERITIES[test.verdict], test.verdict);
}

/** Renders a button that selects `test` and highlights it in the graph. */
function renderTestButton(test, step) {
  const click = () => {
    selectStep(test, step ?? 0);
    getById("graph").scrollIntoView();
    getById("test").focus({ preventScroll: true });
  };
  const name = isPresent(step) ? formatStepName(test, step) : data.tests[test].id;
  return createHtml("button", { type: "button", class: "chip", click }, name);
}

function renderRequirementButton(id) {
  const index = data.requirements.findIndex((requirement) => requirement.id === id);
  const click = () => {
    setFilter(`r${index}`);
    getById("requirements").scrollIntoView();
    getById("filter").focus({ preventScroll: true });
  };
  return createHtml("button", { type: "button", class: "chip", click }, id);
}
