//! Tests of the language's semantics and of the structure of the lowered graph.

use crate::base::number::Number;
use crate::lang::spec::{AssumptionKind, DefinitionKind, NodeId, Op, Role, Spec, Type, Value};
use crate::test_support::random_spec::{enumerate_inputs, generate_random_spec};
use crate::test_support::seeds::get_seeds;

fn parse_spec(text: &str) -> Spec {
    Spec::parse("test.ceg", text).unwrap_or_else(|errors| panic!("{errors}\n{text}"))
}

/// Formats the tree rooted at `node` as an S-expression.
fn format_tree(spec: &Spec, node: NodeId) -> String {
    match &spec[node].op {
        Op::Literal(_) | Op::Variable(_) | Op::Ref(_) => spec.format_expression(&node.into()),
        op => {
            let operands: String =
                spec[node].operands.iter().map(|&operand| format!(" {}", format_tree(spec, operand))).collect();
            format!("({}{operands})", op.get_spelling())
        }
    }
}

fn format_root_trees(text: &str) -> Vec<String> {
    let spec = parse_spec(text);
    let roots = spec.list_result_roots().chain(spec.assumptions.iter().map(|assumption| assumption.root));
    roots.map(|root| format_tree(&spec, root)).collect()
}

/// Asserts that each node occurs exactly once, in exactly one tree, after its operands.
pub(super) fn assert_well_formed(spec: &Spec) {
    let definitions = spec.definitions.iter().map(|definition| (definition.first, definition.root));
    let mut next_index = 0;
    for (first, root) in
        definitions.chain(spec.assumptions.iter().map(|assumption| (assumption.first, assumption.root)))
    {
        assert_eq!(first.index(), next_index);
        let mut operand_indexes = Vec::new();
        for (index, node) in spec.nodes.iter().enumerate().take(root.index() + 1).skip(next_index) {
            assert!(node.operands.iter().all(|operand| operand.index() < index));
            match node.op {
                Op::Ref(definition) => assert_eq!(node.operands[..], [spec[definition].root]),
                _ => operand_indexes.extend(node.operands.iter().map(|operand| operand.index())),
            }
        }
        operand_indexes.sort_unstable();
        assert!(operand_indexes.into_iter().eq(next_index..root.index()));
        next_index = root.index() + 1;
    }
    assert_eq!(next_index, spec.nodes.len());
}

#[test]
fn operators_have_the_documented_precedence_and_desugar_to_binary_nodes() {
    for (source, expected) in [
        ("a or b xor c and not a", "(or a (xor b (and c (not a))))"),
        ("a and b and c", "(and (and a b) c)"),
        ("a implies b implies c", "(implies a (implies b c))"),
        ("! x > 1 && a || B", "(or (and (not (> x 1)) a) B)"),
        ("a AND Not b Or TRUE", "(or (and a (not b)) true)"),
        ("x = 1 and x <> 2 and x ≤ 3 and x ≠ y", "(and (and (and (== x 1) (!= x 2)) (<= x 3)) (!= x y))"),
        ("0 < x + 1 <= 9 < y", "(and (and (< 0 (+ x 1)) (<= (+ x 1) 9)) (< 9 y))"),
        ("x in (1..5]", "(and (> x 1) (<= x 5))"),
        ("x in [1..)", "(>= x 1)"),
        ("x + y in (..)", "true"),
        ("x not in {1,5,y,}", "(not (or (or (== x 1) (== x 5)) (== x y)))"),
        ("-x * y - 2 mod 3 % 4", "(- (* (- x) y) (% (mod 2 3) 4))"),
        ("max(0,5) + 20%7", "(+ (max 0 5) (% 20 7))"),
        ("max(1,2,3, x)", "(max (max (max 1 2) 3) x)"),
        ("max(1,2,\n3,4, )", "(max (max (max 1 2) 3) 4)"),
        ("min(x, y, 1_000)", "(min (min x y) 1000)"),
        ("1 + if a then 2 else if b then 3 else 4 + x", "(+ 1 (if a 2 (if b 3 (+ 4 x))))"),
        ("cases when a then 1 when b then 2.50 end * 2", "(* (when a 1 (when b 2.5 (end))) 2)"),
        ("if a then \"yes\" else \"no\"", "(if a \"yes\" \"no\")"),
    ] {
        let text = format!("input a, b, c, B: bool input x, y: int output o = {source}");
        assert_eq!(format_root_trees(&text), [expected], "{source}");
        assert_well_formed(&parse_spec(&text));
    }
}

#[test]
fn constraints_become_assumptions_in_source_order_and_masks_wrap_the_effect() {
    let text = "exclusive a, b  input a, b: bool  input x, y: int in [0..9)  a requires b  exactly_one a, x > 1
        effect e = a  effect f = b  effect g = a or b  e masks g  f masks g";
    let expected = [
        "a",
        "b",
        "(and (not f) (and (not e) (or a b)))",
        "(<= (count a b) 1)",
        "(and (>= x 0) (< x 9))",
        "(and (>= y 0) (< y 9))",
        "(implies a b)",
        "(== (count a (> x 1)) 1)",
    ];
    assert_eq!(format_root_trees(text), expected);
    assert!(matches!(parse_spec(text).assumptions[2].kind, AssumptionKind::Range(input) if input.index() == 3));
    assert_well_formed(&parse_spec(text));
}

#[test]
fn words_that_are_not_reserved_can_be_names() {
    let text = "input step, mod, output, end, next, title: bool input x: int
        step requires output
        effect effect = x > 1 mod requires end
        effect e = cases when end then end else next end
        effect f = next effect g = title
        state state: int = 0 next state = state + 1 output within = next state within 1";
    let (results, assumptions) = (["(> x 1)", "(when end end next)", "next", "title", "next state"], 2);
    assert_eq!(format_root_trees(text)[..5], results);
    assert_eq!(parse_spec(text).assumptions.len(), assumptions);
}

#[test]
fn labels_types_and_constants_are_preserved() {
    let spec = parse_spec(
        "title \"A # title\" input t \"Heat\" [R#1, 4.2 \"a\"]: real in (-LIMIT..LIMIT / 2] unit \"°C\" nominal 1 step 0.5
        const LIMIT = 1e2 input city: {Rome, \"New York\", \"t\"} assume \"Rome\" != city assume \"why\" [A]: t != 3
        output o: real = t within 0.25",
    );
    let (temperature, parse_number) = (&spec.variables[0], |text: &str| text.parse::<Number>().unwrap());
    assert_eq!(spec.title.as_deref(), Some("A # title"));
    assert_eq!(temperature.label.requirements, ["R#1", "4.2 \"a\""]);
    let bounds = [&temperature.ty.get_domain().low, &temperature.ty.get_domain().high]
        .map(|bound| bound.clone().map(|bound| (bound.value, bound.is_inclusive)));
    assert_eq!(bounds, [Some((parse_number("-100"), false)), Some((parse_number("50"), true))]);
    assert_eq!(
        (temperature.ty.get_domain().step.clone(), temperature.ty.unit.as_deref()),
        (Some(parse_number("0.5")), Some("°C"))
    );
    assert_eq!(spec.is_unquoted_member, [true, false, false]);
    let descriptions: Vec<_> =
        spec.assumptions.iter().map(|assumption| assumption.label.description.as_deref()).collect();
    assert_eq!(descriptions, [None, None, Some("why")]);
    assert_eq!(spec[spec.results[0]].tolerance, Some(parse_number("0.25")));
}

#[test]
fn state_starts_at_its_initial_value_and_observed_variables_are_ordered_last() {
    let spec = parse_spec(
        "observed seen: int  effect on = next running  state running: bool = false  input level: int
        next running = level >= 80 or running and level > 20  plausible p = seen > level",
    );
    assert!(matches!(
        spec.variables.iter().map(|variable| variable.role).collect::<Vec<_>>()[..],
        [Role::Input, Role::State { .. }, Role::Observed]
    ));
    let steps = [50, 80, 50, 20].map(|level| vec![Value::Number(level.into())]);
    let outputs: Vec<_> = spec.run(steps).map(|step| step.results().next().unwrap().truth().unwrap()).collect();
    assert_eq!(outputs, [false, true, true, false]);
    assert_eq!(spec.definitions.last().unwrap().kind, DefinitionKind::Plausible);
    assert_well_formed(&spec);
}

#[test]
fn line_endings_whitespace_and_typographic_characters_do_not_change_the_tree() {
    let clean =
        "input größe, 温度, ताप: int # note\ninput m: {\"a b\", c}\neffect e = größe - 温度 <= ताप or m == \"a b\"\n";
    for (from, to) in [("\n", "\r\n"), ("\n", "\r"), (" = ", "\t=\u{a0}"), ("\"a b\"", "“a b”"), ("-", "\u{200b}−")]
    {
        assert_eq!(format_root_trees(&clean.replace(from, to)), format_root_trees(clean), "{to:?}");
        let spec = parse_spec(&clean.replace(from, to));
        assert_eq!(spec.sources.get_line(spec.definitions[0].span), 3);
    }
}

#[test]
fn long_chains_do_not_overflow_a_small_stack() {
    const LENGTH: usize = 10_000;
    let repeat = |format_part: fn(usize) -> String| (0..LENGTH).map(format_part).collect::<String>();
    for (body, expected) in [
        (format!("output o = {}false", repeat(|index| format!("x == {index} or "))), "true"),
        (format!("output o = {}false", repeat(|_| "x > 0 implies ".to_owned())), "false"),
        (format!("output o = {}0", repeat(|index| format!("if x == {index} then {} else ", index * 2))), "19998"),
        (format!("output o = {}\"z\"", repeat(|index| format!("if x == {index} then \"m{index}\" else "))), "m9999"),
        (
            format!(
                "output o = a0 {} let a{LENGTH} = x",
                repeat(|index| format!("let a{index} = a{} + 1 ", index + 1))
            ),
            "19999",
        ),
    ] {
        let evaluate_spec = move || {
            let spec = parse_spec(&format!("input x: int {body}"));
            spec.show(spec.evaluate(vec![Value::Number(9999.into())]).results().next().unwrap())
        };
        assert_eq!(
            std::thread::Builder::new().stack_size(256 << 10).spawn(evaluate_spec).unwrap().join().unwrap(),
            expected
        );
    }
}

#[test]
fn nesting_is_accepted_up_to_the_depth_limit_and_rejected_above_it() {
    for (opening, closing) in [("(a or a xor a and a == ", ")"), ("not ", ""), ("if a then ", " else a")] {
        let build_nested_spec =
            |depth| format!("input a: bool effect e = {}a{}", opening.repeat(depth), closing.repeat(depth));
        parse_spec(&build_nested_spec(500));
        assert!(Spec::parse("deep", &build_nested_spec(501)).is_err());
        assert_eq!(
            Spec::parse("deep", &build_nested_spec(50_000)).unwrap_err().entries[0].message,
            "nested more than 500 levels deep"
        );
    }
}

#[test]
fn random_specs_are_well_formed_and_their_values_have_the_static_types() {
    for seed in get_seeds(300) {
        let spec = parse_spec(&generate_random_spec(seed));
        assert_well_formed(&spec);
        for inputs in enumerate_inputs(&spec).into_iter().step_by(7) {
            let values = spec.evaluate(inputs);
            for node in spec.list_node_ids() {
                let has_static_type = match &values[node] {
                    Value::Number(number) => spec[node].ty.is_real() || spec[node].ty.is_int() && number.is_integer(),
                    Value::Bool(_) => spec[node].ty.is_bool(),
                    Value::Member(_) => spec[node].ty.is_enum(),
                    Value::Undefined => true,
                };
                assert!(has_static_type, "seed {seed}: {}", spec.format_expression(&node.into()));
            }
        }
    }
}

#[test]
fn a_formatted_condition_parses_to_the_same_tree() {
    for seed in get_seeds(100) {
        let spec = parse_spec(&generate_random_spec(seed));
        let is_part_of_cases = |node: NodeId| matches!(spec[node].op, Op::Gap | Op::Rule { is_first: false });
        for node in spec.list_node_ids().filter(|&node| spec[node].ty.is_bool() && !is_part_of_cases(node)) {
            let text = spec.format_expression(&node.into());
            let (extended, root) = spec.with_condition(&text).unwrap_or_else(|errors| panic!("seed {seed}: {errors}"));
            assert_eq!(format_tree(&extended, root), format_tree(&spec, node), "seed {seed}");
        }
    }
}

#[test]
fn an_added_condition_is_a_definition_whose_text_is_in_the_source() {
    let spec = parse_spec("input condition: int in [0..9] effect e = condition > 1");
    let (extended, root) = spec.with_condition("e and condition < 5").unwrap();
    assert_eq!(extended[extended.find_enclosing_definition(root).unwrap()].name, "condition2");
    assert_eq!(extended.sources.get_slice(extended[root].span), "e and condition < 5");
    assert_eq!(extended.results, spec.results);
    let errors = spec.with_condition("e and conditon < 5").unwrap_err();
    assert_eq!(errors.sources.get_slice(errors.entries[0].labels[0].0), "conditon");
}

#[test]
fn types_are_inferred_for_a_standalone_expression() {
    let spec = Spec::from_expression("X > 10 and result or y + z < 1.0 or m in {\"on\", \"other\"} or k == m").unwrap();
    let inferred: Vec<_> = spec
        .get_inputs()
        .iter()
        .map(|input| (&*input.name, input.ty.without_constraints(), input.ty.get_members().len()))
        .collect();
    let numbers = [("X", Type::INT, 0), ("result", Type::Bool, 0), ("y", Type::REAL, 0), ("z", Type::REAL, 0)];
    assert_eq!(inferred, [&numbers[..], &[("m", Type::ENUM, 3), ("k", Type::ENUM, 3)]].concat());
    assert_eq!((&*spec[spec.results[0]].name, spec[spec.results[0]].kind), ("result2", DefinitionKind::Effect));
    let sum = Spec::from_expression("max(a, b) + 1").unwrap();
    assert_eq!((&*sum[sum.results[0]].name, sum[sum.results[0]].kind), ("result", DefinitionKind::Output));
    assert!(Spec::from_expression("a and a > 1").is_err());
}

#[test]
fn every_bundled_spec_parses_and_is_well_formed() {
    let paths =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/specs")).unwrap().map(|entry| entry.unwrap().path());
    let spec_paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "ceg")).collect();
    assert!(spec_paths.len() >= 5);
    for path in spec_paths {
        assert_well_formed(&parse_spec(&std::fs::read_to_string(path).unwrap()));
    }
}
