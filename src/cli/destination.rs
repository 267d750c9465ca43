//! The files of `generate`: opens the existing suite, reads the seed tests, writes the result and reports the changes.

use std::path::Path;

use super::console::print_message;
use super::files::{check_output_is_not_input, check_writable, write_output};
use super::generate_options::describe_options;
use super::status::Failure;
use crate::lang::spec::Spec;
use crate::suite::file::{Format, Suite, make_relative_spec_path};
use crate::suite::spreadsheet::TestFile;
use crate::testgen::update::{Changes, SuiteFile};

pub struct Destination<'a> {
    pub spec: Option<&'a Path>,
    pub output: Option<&'a Path>,
    /// `None` for a decision table.
    pub format: Option<Format>,
    pub fresh: bool,
    pub seeds: Option<&'a Path>,
}

pub struct OpenDestination<'a> {
    output: Option<&'a Path>,
    file: Option<SuiteFile>,
    /// The options with which the existing suite was generated.
    previous_options: Option<[String; 8]>,
}

impl<'a> Destination<'a> {
    /// Returns the suite to update, which may be empty. Validates the output path first, so that an error precedes
    /// generation.
    pub fn open_suite(&self) -> Result<(OpenDestination<'a>, Suite), Failure> {
        check_output_is_not_input(self.output, self.spec.into_iter().chain(self.seeds))?;
        check_writable(self.output)?;
        if self.format.is_none() && !self.fresh {
            self.output.map_or(Ok(()), SuiteFile::check_not_suite)?;
        }
        let opened = self.output.zip(self.format).map(|(path, format)| SuiteFile::open(path, format, self.fresh));
        let (file, previous) = opened.transpose()?.unzip();
        let previous = previous.flatten().unwrap_or_default();
        let previous_options = (!previous.strategy.is_empty()).then(|| describe_options(&previous));
        Ok((OpenDestination { output: self.output, file, previous_options }, previous))
    }

    pub fn read_seeds(&self, spec: &Spec) -> Result<Option<Suite>, Failure> {
        let Some(path) = self.seeds else { return Ok(None) };
        let file = TestFile::open(path)?;
        let is_table = matches!(file, TestFile::Table(_));
        let seeds = file.into_suite(spec)?;
        if seeds.tests.is_empty() {
            return Err(format!("{} has no seed tests", path.display()).into());
        }
        seeds.remarks.iter().filter(|_| is_table).for_each(|remark| print_message(format_args!("warning: {remark}")));
        Ok(Some(seeds))
    }

    /// Returns the value of the suite's `spec` key: the spec's path, relative to the output file if there is one.
    pub fn get_spec_key(&self) -> Option<String> {
        let spec = self.spec?;
        let output = self.output.filter(|path| path.is_file() || !path.exists());
        let from_output = output.and_then(|output| make_relative_spec_path(spec, output).ok());
        Some(from_output.unwrap_or_else(|| spec.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")))
    }
}

impl OpenDestination<'_> {
    pub fn write_suite(&self, suite: &Suite, format: Format) -> Result<(), Failure> {
        let Some(file) = &self.file else { return write_output(None, |out| suite.write_document(out, format)) };
        if let Some(backup) = file.replace(suite, format)? {
            print_message(format_args!(
                "Some content of the old file was not preserved; it is kept as {}.",
                backup.display()
            ));
        }
        Ok(())
    }

    pub fn report_changes(&self, suite: &Suite, changes: &Changes) {
        let has_only_additions = *changes == Changes { added: changes.added.clone(), ..Changes::default() };
        match self.output {
            _ if has_only_additions => {}
            Some(path) => print_message(format_args!("{}: {}", path.display(), changes.format_summary())),
            None => print_message(changes.format_summary()),
        }
        let options = self.previous_options.iter().flatten().zip(describe_options(suite));
        for (previous, current) in options.filter(|(previous, current)| *previous != current) {
            print_message(format_args!(
                "note: the suite was generated with {previous}, and is now generated with {current}"
            ));
        }
        if changes.has_findings() {
            print_message(changes.format_findings());
        }
    }
}
