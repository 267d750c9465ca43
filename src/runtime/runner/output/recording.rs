//! Writes the responses of a run as JSON Lines, in the format of recorded results.

use std::io::{self, Write};

use crate::runtime::runner::outcome::{Run, Verdict};
use crate::suite::codec::format_json_object;
use crate::suite::file::Cell;

impl Run<'_> {
    /// Writes one JSON line for each step with a response, containing the test ID, the inputs and the results.
    pub fn write_record(&self, out: &mut dyn Write) -> io::Result<()> {
        let plan = self.plan;
        let (id_key, step_key) = (plan.get_metadata_key("id"), plan.get_metadata_key("step"));
        for (test, result) in self.iter_tests() {
            // A response followed by a crash is omitted, so that it cannot pass when the recording is checked.
            let valid_count = if result.verdict == Verdict::Error { result.step } else { result.actual.len() };
            let id = Cell::Text(test.id.clone());
            for ((step, actual), number) in test.steps.iter().zip(&result.actual).take(valid_count).zip(1..) {
                let number = Cell::Number(number.into());
                let metadata =
                    [(&*id_key, &id)].into_iter().chain(plan.suite.sequences.then_some((&*step_key, &number)));
                writeln!(
                    out,
                    "{}",
                    format_json_object(metadata.chain(plan.iter_inputs(step)).chain(plan.iter_results(actual)))
                )?;
            }
        }
        Ok(())
    }
}
