//! Seeded generators of specs. Each shape stresses a different part of the product.

use std::fmt;

use clap::ValueEnum;
use fastrand::Rng;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Shape {
    /// One effect; one input per cause
    Tree,
    /// One effect; four causes per input, so that constraints conflict
    Shared,
    /// One effect; causes compare weighted sums of inputs
    Linear,
    /// Many small effects that share nodes, with a mode and decimals
    Plant,
    /// Alternating `and` and `or`, with one nesting level per cause
    Deep,
    /// One `or` of all the causes
    Wide,
    /// Reconvergent fan-out: each node is used twice by the next layer
    Reconvergent,
    /// One output, chosen by a long chain of `else if`
    Chain,
    /// Causes on `mod`, `div` and rounding
    Rounding,
    /// Causes on products of two inputs
    Product,
    /// One `cases`, with a rule for each range of one input
    Table,
    /// Points per cause, summed and compared with thresholds
    Score,
    /// Each cause starts a delay that latches an alarm
    Latches,
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.to_possible_value().expect("no shape is hidden").get_name())
    }
}

impl Shape {
    /// Returns the text of a spec with `cause_count` causes, or four if that is more.
    pub fn spec(self, cause_count: usize, seed: u64) -> String {
        let cause_count = cause_count.max(4);
        let input_count = match self {
            Shape::Tree | Shape::Deep | Shape::Wide | Shape::Reconvergent | Shape::Score | Shape::Latches => {
                cause_count
            }
            Shape::Table => 3,
            Shape::Linear | Shape::Rounding | Shape::Product => (cause_count / 2).max(3),
            Shape::Shared | Shape::Plant | Shape::Chain => (cause_count / 4).max(3),
        };
        let mut builder = Draft { random: Rng::with_seed(seed), inputs: input_count, lines: Vec::new() };
        for input in 0..input_count {
            let is_decimal = matches!(self, Shape::Plant | Shape::Rounding) && input % 3 == 0;
            let ty = if is_decimal { "real in [0..1000] step 0.1" } else { "int in [0..1000]" };
            builder.lines.push(format!("input x{input}: {ty}"));
        }
        for cause in 0..cause_count {
            let condition = builder.condition(self, cause, cause_count);
            builder.lines.push(format!("cause c{cause} = {condition}"));
        }
        builder.results(self, (0..cause_count).map(|cause| format!("c{cause}")).collect());
        builder.lines.join("\n") + "\n"
    }
}

struct Draft {
    random: Rng,
    inputs: usize,
    lines: Vec<String>,
}

fn joint(is_and: bool) -> &'static str {
    if is_and { " and " } else { " or " }
}

impl Draft {
    fn three_inputs(&mut self) -> [usize; 3] {
        loop {
            let [a, b, c] = [(); 3].map(|()| self.random.usize(..self.inputs));
            if a != b && b != c && a != c {
                return [a, b, c];
            }
        }
    }

    fn condition(&mut self, shape: Shape, cause: usize, cause_count: usize) -> String {
        let [a, b, c] = self.three_inputs();
        let relation = ["<", "<=", ">=", ">"][self.random.usize(..4)];
        let (limit, divisor) = (self.random.u32(100..=900), self.random.u32(3..=12));
        match (shape, self.random.u8(..3)) {
            (Shape::Shared | Shape::Plant | Shape::Chain, _) => format!("x{a} {relation} {limit}"),
            (Shape::Linear, 0) => format!("x{a} + x{b} {relation} {}", limit + 300),
            (Shape::Linear, 1) => format!("x{a} - x{b} {relation} {}", limit / 2),
            (Shape::Linear, _) => format!("3 * x{a} - 2 * x{b} + x{c} {relation} {limit}"),
            (Shape::Rounding, 0) => format!("floor(x{a}) mod {divisor} == {}", limit % divisor),
            (Shape::Rounding, 1) => format!("ceil(x{a}) div {divisor} {relation} {}", limit / divisor),
            (Shape::Rounding, _) => format!("round(x{a} * 0.35 + x{b} / {divisor}) {relation} {}", limit / 3),
            (Shape::Table, _) => {
                format!("x0 in [{}..{})", cause * 1000 / cause_count, (cause + 1) * 1000 / cause_count)
            }
            (Shape::Product, _) => format!("x{a} * x{b} {relation} {}", limit * 400),
            _ => format!("x{cause} {relation} {limit}"),
        }
    }

    /// Combines `leaves` bottom-up, in groups of two to four, with `and` and `or` on alternate levels.
    fn formula(&mut self, leaves: &[String]) -> String {
        let choose_negation = |random: &mut Rng| if random.u8(..7) == 0 { "not " } else { "" };
        let mut level: Vec<String> =
            leaves.iter().map(|leaf| format!("{}{leaf}", choose_negation(&mut self.random))).collect();
        let mut is_and = self.random.bool();
        while level.len() > 1 {
            let (mut rest, mut next_level) = (&level[..], Vec::new());
            while !rest.is_empty() {
                let (group, remaining) = rest.split_at(self.random.usize(2..=4).min(rest.len()));
                next_level.push(if let [leaf] = group {
                    leaf.clone()
                } else {
                    format!("({})", group.join(joint(is_and)))
                });
                rest = remaining;
            }
            (level, is_and) = (next_level, !is_and);
        }
        level.remove(0)
    }

    fn results(&mut self, shape: Shape, causes: Vec<String>) {
        let result = match shape {
            Shape::Plant => return self.plant(&causes),
            Shape::Table => return self.table(&causes),
            Shape::Score => return self.score(&causes),
            Shape::Latches => return self.latches(&causes),
            Shape::Reconvergent => self.layers(&causes),
            Shape::Wide => causes.join(" or "),
            Shape::Deep => self.nest(&causes),
            Shape::Chain => {
                let rules =
                    causes.chunks(2).zip(1..).map(|(pair, rank)| format!("if {} then {rank}", pair.join(" and ")));
                let chain = rules.collect::<Vec<_>>().join("\n    else ");
                return self.lines.push(format!("output rank = {chain}\n    else 0"));
            }
            _ => self.formula(&causes),
        };
        self.lines.push(format!("effect alarm = {result}"));
    }

    fn table(&mut self, causes: &[String]) {
        self.lines.push("output fee = cases".to_owned());
        for cause in causes {
            self.lines.push(format!(
                "    when {cause} then {} + {} * x1",
                self.random.u32(..100),
                self.random.u32(1..9)
            ));
        }
        self.lines.push("    else x2 end".to_owned());
    }

    fn score(&mut self, causes: &[String]) {
        let generate_term =
            |cause| format!("(if {cause} then {} else {})", self.random.u32(8..20), self.random.u32(..5));
        let (sum, cause_count) = (causes.iter().map(generate_term).collect::<Vec<_>>().join(" + "), causes.len());
        self.lines.push(format!("let score = {sum}"));
        self.lines.push(format!(
            "output grade = if score >= {} then 1 else if score >= {} then 2 else 3",
            10 * cause_count,
            6 * cause_count
        ));
    }

    fn latches(&mut self, causes: &[String]) {
        self.lines.push("input reset: bool".to_owned());
        for cause in causes {
            let delay = self.random.u32(2..=4);
            self.lines.push(format!(
                "state {cause}_for: int in [0..{delay}] = 0\n\
                 next {cause}_for = if {cause} then min({cause}_for + 1, {delay}) else 0\n\
                 state {cause}_held: bool = false\n\
                 next {cause}_held = next {cause}_for >= {delay} or {cause}_held and not reset\n\
                 effect {cause}_alarm = next {cause}_held"
            ));
        }
    }

    /// Nests one level per cause. A `let` every `LEVELS_PER_DEFINITION` levels keeps the spec within the nesting limit.
    fn nest(&mut self, causes: &[String]) -> String {
        const LEVELS_TO_A_NAME: usize = 200;
        let mut inner = causes[0].clone();
        for (level, cause) in causes.iter().enumerate().skip(1) {
            inner = format!("({cause}{}{inner})", joint(level % 2 == 0));
            if level % LEVELS_TO_A_NAME == 0 {
                self.lines.push(format!("let level{level} = {inner}"));
                inner = format!("level{level}");
            }
        }
        inner
    }

    /// Builds a DAG whose expansion into a tree would double in size with each layer.
    fn layers(&mut self, causes: &[String]) -> String {
        let (mut left, mut right) = (causes[0].clone(), causes[1].clone());
        for (layer, pair) in causes[2..].chunks(2).enumerate() {
            let (first, second) = (&pair[0], &pair[pair.len() - 1]);
            self.lines.push(format!("let l{layer} = {left} and {first} or {right} and not {first}"));
            self.lines.push(format!("let r{layer} = ({left} or {second}) and not ({right} and {second})"));
            (left, right) = (format!("l{layer}"), format!("r{layer}"));
        }
        format!("{left} and {right}")
    }

    /// Adds one effect per unit of ten causes. Two of them form the unit's interlock, which later units can also use.
    fn plant(&mut self, causes: &[String]) {
        self.lines.push("input mode: {idle, warming, producing, cleaning}".to_owned());
        let mut shared = ["mode == warming", "mode == producing", "mode != cleaning"].map(str::to_owned).to_vec();
        for (unit, unit_causes) in causes.chunks(10).enumerate() {
            let (guards, sensors) = unit_causes.split_at(unit_causes.len().min(2));
            let interlock = self.formula(guards);
            self.lines.push(format!("let interlock{unit} = {interlock}"));
            let mut leaves = sensors.to_vec();
            leaves.push(shared[self.random.usize(..shared.len())].clone());
            shared.push(format!("interlock{unit}"));
            leaves.push(format!("interlock{unit}"));
            self.random.shuffle(&mut leaves);
            let trip = self.formula(&leaves);
            self.lines.push(format!("effect trip{unit} = {trip}"));
        }
    }
}
