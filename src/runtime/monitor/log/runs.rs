//! Groups records into runs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::LogContext;
use super::options::{Grouping, LogOptions};
use crate::runtime::monitor::checker::Run;
use crate::runtime::monitor::error::MonitorError;
use crate::runtime::monitor::record::{ACTIONS_FIELD, Fields};

const RUN_FIELD: &str = "run";
/// Bounds the memory used to detect that a log is not sorted by run.
const MAX_RECENT_NAMES: usize = 10_000;

pub struct RunGrouper<'r, 's> {
    pub context: LogContext<'r, 's>,
    pub grouping: Grouping,
    pub has_records: bool,
    is_sorted: bool,
    /// Ordered by their first records.
    open_runs: Vec<Run>,
    run_indexes: FxHashMap<String, usize>,
    /// For a sorted log, the names of the most recent runs.
    recent_names: FxHashSet<String>,
}

impl<'r, 's> RunGrouper<'r, 's> {
    pub fn new(context: LogContext<'r, 's>, options: &LogOptions) -> RunGrouper<'r, 's> {
        let (grouping, is_sorted) = (options.grouping.clone(), options.is_sorted);
        RunGrouper {
            context,
            grouping,
            has_records: false,
            is_sorted,
            open_runs: Vec::new(),
            run_indexes: FxHashMap::default(),
            recent_names: FxHashSet::default(),
        }
    }

    /// Returns the name of the field that identifies a record's run.
    pub fn get_run_field(&self) -> &str {
        if let Grouping::Field(name) = &self.grouping { name } else { RUN_FIELD }
    }

    pub fn add_record(&mut self, fields: &dyn Fields, line: u64) -> Result<(), MonitorError> {
        self.has_records = true;
        if self.grouping == Grouping::Auto {
            self.grouping = self.infer_grouping(fields, line)?;
        }
        let name = fields.get_text(self.get_run_field());
        let run_index = match (&self.grouping, name) {
            (Grouping::Field(field), None) => {
                return Err(self
                    .context
                    .make_invalid_error(line, format!("this record has no `{field}` field to identify its run")));
            }
            (Grouping::Field(_), Some(name)) => self.find_or_start_run(&name, line)?,
            _ if !self.open_runs.is_empty() => 0,
            (grouping, name) => {
                let name = name.filter(|_| *grouping == Grouping::Record).map(String::from);
                self.open_runs.push(self.context.checker.start_run(name, line));
                0
            }
        };
        self.context.checker.push_record(&mut self.open_runs[run_index], fields, self.context.file, line)?;
        if self.grouping == Grouping::Record { self.finish_open_runs() } else { Ok(()) }
    }

    fn infer_grouping(&self, fields: &dyn Fields, line: u64) -> Result<Grouping, MonitorError> {
        let spec = self.context.checker.spec;
        if fields.get(RUN_FIELD).is_some() {
            Ok(Grouping::Field(RUN_FIELD.to_owned()))
        } else if fields.get(ACTIONS_FIELD).is_some() || spec.safety.actions.len() == 1 && !spec.has_state() {
            Ok(Grouping::Record)
        } else {
            let help = "specify the grouping into runs with `--run FIELD`, `--each record` or `--each file`";
            Err(self.context.make_invalid_error(line, format!("this record has no field `{RUN_FIELD}`; {help}")))
        }
    }

    fn find_or_start_run(&mut self, name: &str, line: u64) -> Result<usize, MonitorError> {
        if let Some(&run_index) = self.run_indexes.get(name) {
            return Ok(run_index);
        }
        if self.is_sorted {
            if self.recent_names.len() == MAX_RECENT_NAMES {
                self.recent_names.clear();
            }
            if !self.recent_names.insert(name.to_owned()) {
                let message =
                    format!("the records of run `{name}` are not contiguous; omit `--sorted`, or sort the log");
                return Err(self.context.make_invalid_error(line, message));
            }
            self.finish_open_runs()?;
        }
        self.run_indexes.insert(name.to_owned(), self.open_runs.len());
        self.open_runs.push(self.context.checker.start_run(Some(name.to_owned()), line));
        Ok(self.open_runs.len() - 1)
    }

    pub fn finish_open_runs(&mut self) -> Result<(), MonitorError> {
        self.run_indexes.clear();
        self.open_runs.drain(..).try_for_each(|mut run| self.context.finish_run(&mut run))
    }
}
