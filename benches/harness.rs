//! Measures time and peak memory, and prints a row for each measurement.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::hint::black_box;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use wait4::Wait4;

use crate::shapes::Shape;

pub const BORGEN: &str = env!("CARGO_BIN_EXE_borgen");

/// A measurement is repeated until its total time reaches this, or it has run [`MAX_RUNS`] times.
const ROW_TIME_LIMIT: Duration = Duration::from_secs(2);
const MAX_RUNS: usize = 21;

pub struct Bench {
    filters: Vec<String>,
    pub seed: u64,
    directory: TempDir,
}

/// One measurement. It is printed only by [`Row::print`].
#[must_use]
pub struct Row {
    name: String,
    /// The median over all runs.
    pub time: Duration,
    runs: usize,
    pub peak_bytes: Option<u64>,
    /// The exit status of the command's last run; `None` if a signal terminated it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Bench {
    pub fn start(filters: Vec<String>, seed: u64) -> Bench {
        println!("{:<46} {:>10} {:>5} {:>9}", format!("seed {seed}"), "median", "runs", "peak");
        Bench { filters, seed, directory: TempDir::new().expect("a temporary directory") }
    }

    /// Returns whether `name` matches the filters. Call it before an expensive setup.
    pub fn is_selected(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    /// Returns the path of `name` in the working directory of the commands.
    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        fs::write(self.path(name), content).expect("a writable directory");
        self.path(name).display().to_string()
    }

    /// Writes a spec of `shape` with `cause_count` causes, and returns its path.
    pub fn spec(&self, shape: Shape, cause_count: usize) -> String {
        self.write(&format!("{shape}{cause_count}.ceg"), shape.spec(cause_count, self.seed))
    }

    /// Runs `borgen` once, untimed, to create a benchmark's input. Returns its standard error.
    pub fn prepare(&self, arguments: &[&str]) -> String {
        let output = Command::new(BORGEN).args(arguments).current_dir(&self.directory).output().expect("borgen starts");
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        // Status 3 leaves a usable suite with undecided goals.
        assert!(matches!(output.status.code(), Some(0 | 3)), "borgen {arguments:?}: {stderr}");
        stderr
    }

    /// Times a `borgen` process. Returns `None` if `name` is not selected.
    pub fn borgen(&self, name: &str, arguments: &[&str]) -> Option<Row> {
        self.command(name, BORGEN, arguments)
    }

    pub fn command(&self, name: &str, program: impl AsRef<OsStr>, arguments: &[&str]) -> Option<Row> {
        let (mut peak_bytes, mut status) = (0, None);
        let row = self.repeat(name, || {
            let mut measurer = Command::new(env::current_exe().expect("this program has a path"));
            measurer.args(["measure", "--"]).arg(&program).args(arguments).current_dir(&self.directory);
            let output = measurer.stderr(Stdio::inherit()).output().expect("this program starts");
            let (time, peak, code): Measured = serde_json::from_slice(&output.stdout).expect("a measurement");
            (peak_bytes, status) = (peak.max(peak_bytes), code);
            time
        })?;
        let read_output =
            |name| String::from_utf8_lossy(&fs::read(self.path(name)).expect("captured output")).into_owned();
        Some(Row {
            peak_bytes: Some(peak_bytes),
            status,
            stdout: read_output(STDOUT),
            stderr: read_output(STDERR),
            ..row
        })
    }

    /// Times `call` in this process. Its memory is the growth of the peak resident set size, which only Linux reports.
    pub fn library<T>(&self, name: &str, mut call: impl FnMut() -> T) -> Option<Row> {
        return_free_memory();
        let before = fs::write("/proc/self/clear_refs", "5").ok().and_then(|()| own_peak_bytes());
        let row = self.repeat(name, || {
            let start = Instant::now();
            black_box(call());
            start.elapsed()
        })?;
        Some(Row { peak_bytes: before.zip(own_peak_bytes()).map(|(before, peak)| peak.saturating_sub(before)), ..row })
    }

    fn repeat(&self, name: &str, mut measure: impl FnMut() -> Duration) -> Option<Row> {
        if !self.is_selected(name) {
            return None;
        }
        let mut times = Vec::new();
        while times.len() < MAX_RUNS && times.iter().sum::<Duration>() < ROW_TIME_LIMIT {
            times.push(measure());
        }
        times.sort();
        let (name, time, runs) = (name.to_owned(), times[times.len() / 2], times.len());
        Some(Row { name, time, runs, peak_bytes: None, status: Some(0), stdout: String::new(), stderr: String::new() })
    }
}

impl Row {
    pub fn per_second(&self, count: usize) -> f64 {
        count as f64 / self.time.as_secs_f64()
    }

    /// Prints the row, with any nonzero exit status, so that an early failure is not mistaken for a fast run.
    pub fn print(&self, remark: impl std::fmt::Display) {
        let peak = self.peak_bytes.map_or("-".to_owned(), |bytes| format!("{:.1} MiB", bytes as f64 / 1_048_576.0));
        let status_text = match self.status {
            Some(0) => String::new(),
            Some(2) => format!("EXIT 2 ({}) ", self.stderr.lines().next().unwrap_or_default()),
            Some(code) => format!("EXIT {code} "),
            None => "KILLED ".to_owned(),
        };
        println!("{:<46} {:>10.1?} {:>5} {peak:>9}  {status_text}{remark}", self.name, self.time, self.runs);
    }
}

const STDOUT: &str = "measured.stdout";
const STDERR: &str = "measured.stderr";

/// Time, peak memory in bytes, and exit status.
type Measured = (Duration, u64, Option<i32>);

/// Runs `command` and prints its [`Measurement`] as JSON. The caller must be a new, small process, because the reported
/// peak memory of a child is at least that of its parent.
pub fn measure_once(command: &[OsString]) {
    let create_file = |name| File::create(name).expect("a writable directory");
    let mut program = Command::new(&command[0]);
    program.args(&command[1..]).stdin(Stdio::null()).stdout(create_file(STDOUT)).stderr(create_file(STDERR));
    let start = Instant::now();
    let usage = program.spawn().and_then(|mut child| child.wait4()).expect("the measured program runs");
    let measurement: Measured = (start.elapsed(), usage.rusage.maxrss, usage.status.code());
    println!("{}", serde_json::json!(measurement));
}

/// Returns free heap pages to the operating system. Otherwise a call would reuse them, and its memory would not be
/// counted.
fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` releases only free memory.
    unsafe {
        libc::malloc_trim(0);
    }
}

fn own_peak_bytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}
