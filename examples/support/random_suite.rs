//! Suites of uniformly random inputs, for the evidence example and the benchmark.
//!
//! The API does not expose the types of inputs, so they are parsed from the spec's text. Each `input` and `const` must
//! be on a separate line, and each number must have a closed range and, unless it is an `int`, a step.

use std::fs;

use borgen::{Cell, Number, Spec, Step, Suite, Test, Value};
use fastrand::Rng;
use regex::Regex;

/// The values of one input.
#[derive(Clone)]
enum Domain {
    Bool,
    Members(Vec<Value>),
    /// `step` times each integer from `first` to `last`.
    Multiples {
        first: i64,
        last: i64,
        step: Number,
    },
}

pub struct SuiteSampler {
    path: String,
    spec: Spec,
    domains: Vec<Domain>,
    random: Rng,
}

impl SuiteSampler {
    pub fn new(path: &str, seed: u64) -> SuiteSampler {
        let text = fs::read_to_string(path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"));
        let spec = Spec::parse(path, &text).unwrap_or_else(|errors| panic!("{errors}"));
        let domains = parse_domains(&spec, &text);
        assert_eq!(domains.len(), spec.input_names().count(), "{path} has an `input` that does not start a line");
        SuiteSampler { path: path.to_owned(), spec, domains, random: Rng::with_seed(seed) }
    }

    /// Makes each input take the values that it has in `suite`, with the same frequencies.
    #[allow(dead_code, reason = "the benchmark shares this file")]
    pub fn restrict_to_values_of(&mut self, suite: &Suite) {
        for (index, domain) in self.domains.iter_mut().enumerate() {
            let cells = suite.tests.iter().flat_map(|test| &test.steps).map(|step| &step.inputs[index]);
            let values = cells.filter_map(|cell| match cell {
                Cell::Bool(truth) => Some(Value::Bool(*truth)),
                Cell::Number(number) => Some(Value::Number(number.clone())),
                Cell::Text(name) => self.spec.member(name),
                _ => None,
            });
            *domain = Domain::Members(values.collect());
        }
    }

    /// Returns a suite with one test for each of `step_counts`. Each step is uniform over the valid inputs.
    pub fn sample_suite(&mut self, step_counts: impl IntoIterator<Item = usize>) -> Suite {
        let tests = step_counts.into_iter().zip(1..).map(|(step_count, number)| {
            let mut state = self.spec.initial_state();
            let steps = (0..step_count).map(|_| self.sample_step(&mut state)).collect();
            Test { id: format!("T{number}"), steps, ..Test::default() }
        });
        Suite {
            tests: tests.collect(),
            spec: Some(self.path.clone()),
            arithmetic: self.spec.arithmetic,
            inputs: self.spec.input_names().map(str::to_owned).collect(),
            results: self.spec.result_names().map(str::to_owned).collect(),
            sequences: self.spec.has_state(),
            ..Suite::default()
        }
    }

    /// Samples inputs until they are valid in `state` (rejection sampling), and advances `state`.
    fn sample_step(&mut self, state: &mut Vec<Value>) -> Step {
        let convert_value = |value: &Value| match value {
            Value::Bool(truth) => Cell::Bool(*truth),
            Value::Number(number) => Cell::Number(number.clone()),
            other => Cell::Text(self.spec.show(other)),
        };
        loop {
            let inputs: Vec<Value> = self.domains.iter().map(|domain| domain.sample_value(&mut self.random)).collect();
            let evaluation = self.spec.evaluate([&inputs[..], state].concat());
            if evaluation.illegal().is_none() {
                *state = evaluation.next_state();
                let expect = evaluation.results().map(convert_value).collect();
                return Step { inputs: inputs.iter().map(convert_value).collect(), expect };
            }
        }
    }
}

impl Domain {
    fn sample_value(&self, random: &mut Rng) -> Value {
        match self {
            Domain::Bool => Value::Bool(random.bool()),
            Domain::Members(members) => members[random.usize(..members.len())].clone(),
            Domain::Multiples { first, last, step } => Value::Number(&Number::from(random.i64(*first..=*last)) * step),
        }
    }
}

/// Returns the domain of each input, in the order declared.
fn parse_domains(spec: &Spec, text: &str) -> Vec<Domain> {
    let [string_literal, numeric_type] = [r#""[^"]*""#, r"^(?:int|real) in \[(.+)\.\.(.+)\](?: step (\S+))?"]
        .map(|pattern| Regex::new(pattern).expect("a regex"));
    let constants = text.lines().filter(|line| line.starts_with("const ")).collect::<Vec<_>>().join("\n");
    let parse_domain = |type_text: &str| {
        if let Some(parts) = numeric_type.captures(type_text) {
            let step = parts.get(3).map_or("1", |step| step.as_str());
            let [first, last] =
                [1, 2].map(|group| evaluate_integer(&constants, &format!("({}) div {step}", &parts[group])));
            Domain::Multiples { first, last, step: step.parse().expect("the step is a literal") }
        } else if let Some((names, _)) = type_text.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            Domain::Members(names.split(',').map(|name| spec.member(name.trim()).expect("a member's name")).collect())
        } else {
            assert!(type_text.starts_with("bool"), "cannot sample the type `{type_text}`");
            Domain::Bool
        }
    };
    let declarations = text.lines().filter_map(|line| line.strip_prefix("input "));
    let list_domains = |declaration| {
        let declaration = string_literal.replace_all(declaration, "");
        let (names, type_text) = declaration.split_once(':').expect("an input has a type");
        vec![parse_domain(type_text.trim()); names.split(',').count()]
    };
    declarations.flat_map(list_domains).collect()
}

fn evaluate_integer(constants: &str, expression: &str) -> i64 {
    let text = format!("{constants}\noutput bound = {expression}");
    let spec = Spec::parse("bound", &text).unwrap_or_else(|errors| panic!("{errors}"));
    spec.evaluate(Vec::new()).results().find_map(|value| value.number()?.to_i64()).expect("the bound fits an i64")
}
