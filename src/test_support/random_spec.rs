//! Small random specs with enumerable inputs, for tests against brute force.

use fastrand::Rng;

use crate::base::number::Number;
use crate::lang::spec::{Spec, Type, Value};

const MAX_INPUT_COUNT: usize = 400;
const MEMBERS: [&str; 3] = ["red", "green", "\"deep blue\""];
/// Each numeric type, with its number of values.
const NUMERIC_TYPES: [(&str, usize); 9] = [
    ("int in [0..3]", 4),
    ("int in [-2..2]", 5),
    ("int in (-4..3]", 7),
    ("int in [1..6) nominal 2", 5),
    ("int in {-3, 0, 4}", 3),
    ("int in [-4..7] step 2", 6),
    ("real in [-1..1] step 0.5", 5),
    ("real in (0..1] step 0.25", 4),
    ("real in [0.1..1.3] step 0.3", 4),
];

/// Returns the text of a valid spec without state. Its `cases` are complete and disjoint and its `%` is unambiguous,
/// but it can divide by zero, and its assumptions can be unsatisfiable.
pub fn generate_random_spec(seed: u64) -> String {
    let mut generator = SpecGenerator { random: Rng::with_seed(seed), ..SpecGenerator::default() };
    generator.add_inputs();
    generator.add_definitions();
    generator.add_results();
    generator.add_assumptions();
    // Names may be used before they are defined.
    if generator.random.u8(..4) == 0 {
        generator.random.shuffle(&mut generator.lines);
    }
    generator.lines.join("\n") + "\n"
}

/// Returns every combination of values of the inputs' types, including invalid inputs: see `Evaluation::illegal`.
pub fn enumerate_inputs(spec: &Spec) -> Vec<Vec<Value>> {
    spec.get_inputs().iter().fold(vec![Vec::new()], |prefixes, input| {
        let values = enumerate_values(&input.ty);
        let append_value = |prefix: &Vec<Value>, value: &Value| prefix.iter().chain([value]).cloned().collect();
        prefixes.iter().flat_map(|prefix| values.iter().map(|value| append_value(prefix, value))).collect()
    })
}

/// Returns the values of a finite type.
pub fn enumerate_values(ty: &Type) -> Vec<Value> {
    match ty {
        Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
        Type::Enum(_) => ty.get_members().iter().copied().map(Value::Member).collect(),
        _ if !ty.get_domain().allowed_values.is_empty() => {
            ty.get_domain().allowed_values.iter().cloned().map(Value::Number).collect()
        }
        _ => {
            let step = ty.get_step().expect("a finite type has a step");
            let [low, high] = [&ty.get_domain().low, &ty.get_domain().high].map(|bound| {
                bound.as_ref().and_then(|bound| bound.value.divide_by(&step).floor().to_i64()).expect("a finite range")
            });
            let multiples = (low..=high).map(|count| Value::Number(&Number::from(count) * &step));
            multiples.filter(|value| ty.contains_value(value)).collect()
        }
    }
}

#[derive(Default)]
struct SpecGenerator {
    random: Rng,
    lines: Vec<String>,
    conditions: Vec<String>,
    numbers: Vec<String>,
    constants: Vec<String>,
    enums: Vec<String>,
}

impl SpecGenerator {
    fn choose_option(&mut self, options: &[&'static str]) -> &'static str {
        options[self.random.usize(..options.len())]
    }

    fn add_inputs(&mut self) {
        let mut size = 1;
        for index in 0..self.random.usize(2..=5) {
            let (name, (ty, count), names) = match self.random.u8(..10) {
                0..3 if index > 0 => (format!("p{index}"), ("bool", 2), &mut self.conditions),
                3..5 if index > 0 => (format!("c{index}"), ("{red, green, \"deep blue\"}", 3), &mut self.enums),
                _ => (format!("x{index}"), NUMERIC_TYPES[self.random.usize(..NUMERIC_TYPES.len())], &mut self.numbers),
            };
            if size * count <= MAX_INPUT_COUNT {
                size *= count;
                self.lines.push(format!("input {name}: {ty}"));
                names.push(name);
            }
        }
    }

    fn add_definitions(&mut self) {
        for index in 0..self.random.usize(..3) {
            let value = self.generate_constant();
            self.lines.push(format!("const K{index} = {value}"));
            self.constants.push(format!("K{index}"));
        }
        for index in 0..self.random.usize(..4) {
            let (keyword, body, names) = match self.random.u8(..8) {
                0..3 => ("cause", self.generate_comparison(1), &mut self.conditions),
                3..5 => ("let", self.generate_condition(2), &mut self.conditions),
                5 if !self.enums.is_empty() => ("let", self.generate_enum(), &mut self.enums),
                _ => ("let", self.generate_number(2), &mut self.numbers),
            };
            self.lines.push(format!("{keyword} n{index} = {body}"));
            // Listed twice, so that the definition is often used more than once.
            names.extend([format!("n{index}"), format!("n{index}")]);
        }
    }

    fn add_results(&mut self) {
        let mut effects = Vec::new();
        for index in 0..self.random.usize(1..=3) {
            let name = format!("r{index}");
            let line = match self.random.u8(..10) {
                0..3 => {
                    let (body, tolerance) =
                        (self.generate_number(2), self.choose_option(&["", "", "", " within 0.5", " within 1"]));
                    self.numbers.push(name.clone());
                    format!("output {name} = {body}{tolerance}")
                }
                3 if !self.enums.is_empty() => format!("output {name} = {}", self.generate_enum()),
                _ => {
                    let body = self.generate_condition(3);
                    effects.push(name.clone());
                    self.conditions.push(name.clone());
                    format!("effect {name} [R-{index}] = {body}")
                }
            };
            self.lines.push(line);
        }
        if effects.len() > 1 && self.random.u8(..3) == 0 {
            self.lines.push(format!("{} masks {}", effects[0], effects[1]));
        }
    }

    fn add_assumptions(&mut self) {
        self.conditions.retain(|name| !name.starts_with('r'));
        self.numbers.retain(|name| !name.starts_with('r'));
        for _ in 0..self.random.usize(..4).saturating_sub(1) {
            let (left, right) = (self.generate_condition(0), self.generate_condition(0));
            let line = match self.random.u8(..6) {
                0 => format!("{} {left}, {right}", self.choose_option(&["exclusive", "inclusive", "exactly_one"])),
                1 if !self.conditions.is_empty() => {
                    format!("{} requires {}", self.conditions[0], self.conditions[self.conditions.len() - 1])
                }
                _ => format!("assume {left} {} {right}", self.choose_option(&["or", "implies"])),
            };
            self.lines.push(line);
        }
    }

    fn generate_constant(&mut self) -> String {
        match self.random.choice(&self.constants) {
            Some(name) if self.random.u8(..3) == 0 => name.clone(),
            _ => self.choose_option(&["0", "0", "1", "1", "2", "2", "3", "-1", "-2", "0.5", "1.5", "-0.25"]).to_owned(),
        }
    }

    fn choose_number_name(&mut self) -> String {
        self.numbers[self.random.usize(..self.numbers.len())].clone()
    }

    fn generate_enum(&mut self) -> String {
        let name = self.enums[self.random.usize(..self.enums.len())].clone();
        format!("(if {} then {} else {name})", self.generate_condition(0), self.choose_option(&MEMBERS))
    }

    fn generate_number(&mut self, depth: u32) -> String {
        if depth == 0 || self.random.u8(..5) == 0 {
            return self.choose_number_name();
        }
        let left = self.generate_number(depth - 1);
        let right = if self.random.bool() { self.generate_constant() } else { self.generate_number(depth - 1) };
        let division = self.choose_option(&["/", "div", "mod", "quot", "rem"]);
        match self.random.u8(..20) {
            0..5 => format!("({left} {} {right})", self.choose_option(&["+", "-"])),
            5..7 => format!("({left} * {right})"),
            7..9 => format!("({left} {division} {})", self.choose_option(&["2", "3", "-2", "-3", "0.5"])),
            9 => format!("({left} {division} {right})"),
            10 => format!("(if {right} == 0 then {} else {left} {division} {right})", self.generate_constant()),
            11 => format!("(abs({left}) % {})", self.choose_option(&["2", "3"])),
            12 => format!("{}({left})", self.choose_option(&["abs", "-", "floor", "ceil", "round"])),
            13 => format!("round({left} / 4, 1)"),
            14 => format!("{}({left}, {right})", self.choose_option(&["min", "max"])),
            15 => format!("{}({left}, {right}, {})", self.choose_option(&["min", "max"]), self.generate_constant()),
            16 => format!("count({}, {})", self.generate_condition(0), self.generate_condition(depth - 1)),
            17 => self.generate_cases(left, right, SpecGenerator::generate_constant),
            _ => format!("(if {} then {left} else {right})", self.generate_condition(depth - 1)),
        }
    }

    fn generate_cases(
        &mut self,
        below: String,
        above: String,
        generate_equal: fn(&mut SpecGenerator) -> String,
    ) -> String {
        let (subject, threshold) = (self.choose_number_name(), self.generate_constant());
        let last = if self.random.bool() { "else".to_owned() } else { format!("when {subject} == {threshold} then") };
        let rules = format!("when {subject} < {threshold} then {below} when {subject} > {threshold} then {above}");
        format!("cases {rules} {last} {} end", generate_equal(self))
    }

    fn generate_comparison(&mut self, depth: u32) -> String {
        let (left, relation) =
            (self.generate_number(depth), self.choose_option(&["<", "<=", "==", "!=", ">=", ">", "<", ">"]));
        match self.random.u8(..12) {
            0 => format!(
                "({left} in {})",
                self.choose_option(&["[0..2]", "(-1..1]", "[1..)", "(..0.5)", "{0, 2}", "{-1}"])
            ),
            1 => format!("({left} not in {{{}, {}}})", self.generate_constant(), self.generate_constant()),
            2 => format!("(-1 < {left} <= {})", self.generate_constant()),
            3..6 => format!("({left} {relation} {})", self.choose_number_name()),
            _ => format!("({left} {relation} {})", self.generate_constant()),
        }
    }

    fn generate_leaf(&mut self) -> String {
        let (name, colour) = (self.random.choice(&self.conditions).cloned(), self.random.choice(&self.enums).cloned());
        match (self.random.u8(..10), name, colour) {
            (0..4, Some(name), _) => name,
            (4, _, Some(colour)) => format!("({colour} in {{red, {}}})", self.choose_option(&MEMBERS[1..])),
            (5, _, Some(colour)) => {
                format!("({colour} {} {})", self.choose_option(&["==", "!="]), self.choose_option(&MEMBERS))
            }
            (roll, ..) => self.generate_comparison(u32::from(roll >= 8)),
        }
    }

    fn generate_condition(&mut self, depth: u32) -> String {
        if depth == 0 || self.random.u8(..6) == 0 {
            return self.generate_leaf();
        }
        let (left, right) = (self.generate_condition(depth - 1), self.generate_condition(depth - 1));
        match self.random.u8(..20) {
            0..12 => format!("({left} {} {right})", self.choose_option(&["and", "or"])),
            12..14 => format!("(not ({left} {} {right}))", self.choose_option(&["and", "or"])),
            14..17 => format!("({left} {} {right})", self.choose_option(&["xor", "implies", "and not", "==", "!="])),
            17 => format!("(if {} then {left} else {right})", self.generate_leaf()),
            18 => self.generate_cases(left, right, SpecGenerator::generate_leaf),
            _ => {
                let (dividend, divisor) = (self.choose_number_name(), self.choose_number_name());
                let guard = self.choose_option(&["== 0 or", "!= 0 and", "!= 0 implies"]);
                format!(
                    "({divisor} {guard} {dividend} {} {divisor} > 0)",
                    self.choose_option(&["/", "div", "mod", "quot", "rem"])
                )
            }
        }
    }
}
