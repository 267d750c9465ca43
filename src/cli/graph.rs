//! `borgen graph`: draws the cause-effect graph or the transition system.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::status::{CommandResult, Failure, Status};
use super::{console, files, spec_file};
use crate::base::output::CommentSyntax;
use crate::base::source::suggest_spelling;
use crate::lang::spec::Spec;
use crate::report::graph::{Diagram, Graph, View};
use crate::runtime::monitor::{MAX_STATES, synthesize_system};
use crate::suite::file::{Binding, Suite};

/// Above this node count, the command suggests `--node` and `--depth`.
const LARGE_GRAPH_NODE_COUNT: usize = 150;

/// Draw a spec's cause-effect graph, or the transition system of its safety requirements
#[derive(clap::Args)]
#[command(after_help = "Examples:
  borgen graph boiler.ceg -o boiler.svg
  borgen graph shutdown.ceg --node shutdown --depth 2 --format mermaid
  borgen graph boiler.ceg --suite boiler.yaml --test T3 -o t3.svg
  borgen graph search.ceg --oracle -o runs.svg")]
pub struct Arguments {
    /// The spec, or - for standard input
    spec: PathBuf,

    /// Write the diagram to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// [default: by the file's extension (.svg, .dot, .gv, .mmd), else svg]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,

    /// Draw only these nodes and their dependencies
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    node: Vec<String>,

    /// Draw only this many levels to the left of the results, or of --node
    #[arg(long, value_name = "N")]
    depth: Option<usize>,

    /// Show this test's node values, and the sensitized path to each result
    #[arg(long, value_name = "ID", requires = "suite")]
    test: Option<String>,

    /// The suite that contains the test
    #[arg(long, value_name = "FILE", requires = "test")]
    suite: Option<PathBuf>,

    /// The step of a sequence to show [default: the last]
    #[arg(long, value_name = "N", requires = "test")]
    step: Option<NonZeroUsize>,

    /// Draw the transition system of the safety requirements; the default for a spec that has no result
    #[arg(long, conflicts_with_all = ["node", "depth", "test"])]
    oracle: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Svg,
    Dot,
    Mermaid,
}

impl Arguments {
    pub fn run_command(self) -> CommandResult {
        let format = self.resolve_format()?;
        let list_inputs = || self.suite.as_deref().into_iter().chain([&*self.spec]);
        files::check_output_is_not_input(self.output.as_deref(), list_inputs())?;
        files::check_single_stdin(list_inputs())?;
        let spec = spec_file::load_spec(&self.spec)?;
        let view = View {
            nodes: self.node.iter().map(|name| crate::base::source::normalize_unicode(name).into()).collect(),
            depth: self.depth,
        };
        let (picture, status) = match self.suite.as_deref().zip(self.test.as_deref()) {
            Some((suite, test)) => self.draw_test(&spec, &view, suite, test)?,
            None if self.oracle || spec.results.is_empty() && !spec.safety.requirements.is_empty() => {
                (draw_transition_system(&spec)?, Status::Success)
            }
            None => (Graph::from_spec(&spec).build_diagram(&view, None)?, Status::Success),
        };
        let (text, syntax) = match format {
            Format::Svg => (picture.to_svg()?, CommentSyntax::Xml),
            Format::Dot => (picture.to_dot(), CommentSyntax::Line("// ")),
            Format::Mermaid => (picture.to_mermaid()?, CommentSyntax::Line("%% ")),
        };
        files::write_output_with_checksum(self.output.as_deref(), Some(syntax), |out| out.write_all(text.as_bytes()))?;
        if picture.is_layered && picture.nodes.len() > LARGE_GRAPH_NODE_COUNT {
            let node_count = picture.nodes.len();
            console::print_message(format_args!(
                "The graph has {node_count} nodes. --node NAME and --depth N draw a part of it."
            ));
        }
        Ok(status)
    }

    fn resolve_format(&self) -> Result<Format, Failure> {
        let extension = files::get_extension(self.output.as_deref());
        Ok(match (self.format, extension.as_deref()) {
            (Some(format), _) => format,
            (_, None | Some("svg")) => Format::Svg,
            (_, Some("dot" | "gv")) => Format::Dot,
            (_, Some("mmd" | "mermaid")) => Format::Mermaid,
            (_, Some(extension)) => {
                return Err(format!(
                    "a graph cannot be written as .{extension}; use .svg, .dot or .mmd, or give --format"
                )
                .into());
            }
        })
    }

    /// Draws the graph with the node values that `spec` computes for test `id`. Each mismatch with the test's
    /// expectations becomes a caption.
    fn draw_test(&self, spec: &Spec, view: &View, path: &Path, id: &str) -> Result<(Diagram, Status), Failure> {
        let suite = Suite::load(path)?;
        let Some(test) = suite.tests.iter().find(|test| test.id == id) else {
            let uppercase_id = id.to_uppercase();
            let list_ids = || suite.tests.iter().map(|test| test.id.as_str());
            let hint = suggest_spelling(id, list_ids().filter(|known_id| *known_id == uppercase_id))
                .map(|hint| format!("; {hint}"));
            return Err(format!("{} has no test `{id}`{}", path.display(), hint.unwrap_or_default()).into());
        };
        let checked = Binding::new(spec, &suite).check_test(test);
        let problems: Vec<String> =
            checked.problems.iter().map(|problem| format!("{id} contradicts the spec: {problem}")).collect();
        let steps = checked.inputs.ok_or_else(|| problems.join("\n"))?;
        let (step_count, step_number) = (steps.len(), self.step.map_or(steps.len(), NonZeroUsize::get));
        let evaluation = step_number.checked_sub(1).and_then(|index| spec.run(steps).nth(index));
        let evaluation =
            evaluation.ok_or_else(|| format!("{id} has no step {step_number}: its last is step {step_count}"))?;
        let mut picture = Graph::from_spec(spec).build_diagram(view, Some(&evaluation))?;
        let step = if spec.has_state() { format!(", step {step_number} of {step_count}") } else { String::new() };
        picture.captions.push(format!("Test {id}{step}"));
        problems.iter().for_each(console::print_message);
        let status = Status::from_flags(!problems.is_empty(), false);
        picture.captions.extend(problems);
        Ok((picture, status))
    }
}

fn draw_transition_system(spec: &Spec) -> Result<Diagram, Failure> {
    if spec.safety.requirements.is_empty() {
        return Err(format!(
            "{} has no `safety` requirement, and so no transition system",
            spec.sources.get_main_name()
        )
        .into());
    }
    let format_limit_error = || format!("synthesis of the transition system exceeds the limit of {MAX_STATES} states");
    let synthesis = synthesize_system(&spec.safety, MAX_STATES).ok_or_else(format_limit_error)?;
    let mut picture = Diagram::from_system(&synthesis.system, spec.title.clone());
    if synthesis.contradiction.is_some() {
        let warning = "The requirements contradict each other after some runs; `borgen oracle` shows one.";
        console::print_message(warning);
        picture.captions.push(warning.to_owned());
    }
    Ok(picture)
}
