//! A minimal boiler program, so that the time of `borgen run` is mostly borgen's overhead. Compiled directly by
//! `rustc`.
//!
//! It takes the four inputs as arguments or, without arguments, as one JSON object per line.

fn must_shut_down<'a>(inputs: impl Iterator<Item = &'a str>) -> bool {
    let [level, pump, monitor, meter] = inputs.collect::<Vec<_>>()[..] else { panic!("four inputs are needed") };
    let level: i64 = level.parse().expect("the level is an integer");
    !(20_000..=120_000).contains(&level) || (pump == "true" || monitor == "true") && meter == "true"
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if !arguments.is_empty() {
        return println!("{}", must_shut_down(arguments.iter().map(String::as_str)));
    }
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let values = line.split([':', ',', '}']).skip(1).step_by(2).map(str::trim);
        println!("{{\"shutdown\":{}}}", must_shut_down(values));
    }
}
