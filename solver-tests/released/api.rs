//! Uses of the API that release 7178e73 documented, beyond its doc tests, which `src/lib.rs` runs unchanged.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use borgen::{
    Analysis, Cell, CheckOptions, ConflictPart, Diagnostics, FaultClass, FaultClasses, FaultCount, Finding,
    FindingKind, Format, GenerateError, Generation, Given, Illegal, Infeasible, Level, Number, Options, Parameters,
    Progress, Source, Spec, Step, Strategy, Suite, SuiteError, Test, Unsettled, Value, check, generate,
};
use clap::ValueEnum;

const SPEC: &str = "input n: int in [0..9] input size: {small, large} assume n != 7
    effect e = size == large and 6 / n > 1";

struct StageCounter(AtomicUsize);

impl Progress for StageCounter {
    fn begin(&self, _stage: &'static str, _total: usize) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    fn advance(&self, _done: usize) {}
}

#[test]
fn options_are_built_with_struct_update_syntax() {
    let spec = Spec::from_source(Source::new("s.ceg", SPEC)).unwrap();
    let stage_counter = Arc::new(StageCounter(AtomicUsize::new(0)));
    let options = Options {
        strategy: Strategy::from_str("bre", false).unwrap(),
        parameters: Parameters { epsilon: Some(Number::ONE), nodes: Vec::new() },
        faults: FaultClasses::NONE.with(FaultClass::Negation),
        minimize: false,
        jobs: NonZeroUsize::new(1),
        budget: 1.0,
        steps: 5,
        given: vec![Given { steps: vec![vec![Value::Number(8.into()), spec.member("small").unwrap()]], pinned: true }],
        progress: Some(stage_counter.clone()),
        ..Options::default()
    };
    let generation: Generation<'_> = generate(&spec, &options).unwrap();
    assert!(!generation.least && stage_counter.0.load(Ordering::Relaxed) > 0);
    assert_eq!(generation.defects[0].kind, FindingKind::DivisionByZero);
    let suite = generation.suite();
    assert_eq!((&*suite.strategy, &*suite.fault_classes), ("bre", FaultClass::Negation.name()));
    assert_eq!(suite.tests[0].steps[0].inputs, [Cell::Number(Number::integer(8)), Cell::Text("small".into())]);
}

#[test]
fn suites_and_tests_are_built_with_struct_update_syntax() {
    let step = Step { inputs: vec![Cell::Number(Number::ratio(1, 4))], expect: vec![Cell::Bool(true)] };
    let conflict = vec![ConflictPart { text: "x > 1".into(), line: 2 }];
    let suite = Suite {
        inputs: vec!["x".into()],
        results: vec!["e".into()],
        tests: vec![Test { id: "A".into(), steps: vec![step], ..Default::default() }],
        faults: vec![FaultCount { class: "operator".into(), detected: 1, ..Default::default() }],
        infeasible: vec![Infeasible { purpose: "p".into(), conflict, ..Default::default() }],
        undecided: vec![Unsettled { goal: "g".into(), line: 1, reason: "r".into() }],
        ..Default::default()
    };
    let mut json = Vec::new();
    suite.write_json(&mut json).unwrap();
    let parsed = Suite::read(&Source::from_reader("s.json", &mut &json[..]).unwrap()).unwrap();
    assert_eq!(suite.to_text(Format::Json).as_bytes(), json);
    assert_eq!((parsed.tests, parsed.faults), (suite.tests, suite.faults));
    assert_eq!((parsed.infeasible, parsed.undecided), (suite.infeasible, suite.undecided));
}

#[test]
fn findings_and_errors_can_be_matched() {
    let spec = Spec::parse("s.ceg", SPEC).unwrap();
    let analysis: Analysis = check(&spec, &CheckOptions { jobs: None, budget: 1.0, steps: 5 });
    let finding: &Finding = &analysis.findings[0];
    assert!(finding.level() == Level::Defect && finding.headline(&spec).contains(&finding.message));
    assert_eq!(finding.json(&spec)["kind"], finding.kind.name());

    let find_violation = |n: i64, size| spec.evaluate(vec![Value::Number(n.into()), size]).illegal();
    let large = spec.member("large").unwrap();
    assert!(matches!(find_violation(1, Value::Bool(true)), Some(Illegal::Input(input)) if input.index() == 1));
    assert!(matches!(find_violation(7, large.clone()), Some(Illegal::Assumption(1))));
    assert!(matches!(find_violation(0, large), Some(Illegal::Undefined(_))));

    let diagnostics: Diagnostics = Spec::from_expression("x >").unwrap_err();
    assert_eq!(diagnostics.render(false), diagnostics.to_string());
    assert!(matches!(diagnostics.into(), GenerateError::Spec(_)));
    assert!(matches!(Suite::read(&Source::new("f", "")), Err(SuiteError::NotASuite { file }) if file == "f"));
    assert!(Suite::load(Path::new("missing.yaml")).unwrap_err().to_string().starts_with("cannot read missing.yaml"));
}
