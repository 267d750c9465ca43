//! Compiles and runs exported test code. Each constructor returns `None` if its tools are missing.

use std::process::Command;

use crate::support::command::{CommandOutput, TestDirectory};
use crate::support::tool;

pub struct Toolchain {
    pub test_file: &'static str,
    pub adapter_file: &'static str,
    compile: Box<dyn Fn(&TestDirectory) -> Command>,
}

impl Toolchain {
    pub fn find_python() -> Option<Toolchain> {
        let python = tool::require_python(&["pytest"])?;
        let compile = move |directory: &TestDirectory| {
            let mut command = directory.create_command(&python);
            command.args(["-m", "pytest", "-q"]).env("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
            command
        };
        Some(Toolchain { test_file: "test_suite.py", adapter_file: "adapter.py", compile: Box::new(compile) })
    }

    pub fn find_rust() -> Option<Toolchain> {
        let rustc = tool::require_tool("rustc")?;
        let compile = move |directory: &TestDirectory| {
            CommandOutput::capture(directory.create_command(&rustc).args([
                "--test",
                "--edition=2021",
                "-Dwarnings",
                "suite.rs",
            ]))
            .assert_status(0);
            directory.create_command(directory.get_path("suite"))
        };
        Some(Toolchain { test_file: "suite.rs", adapter_file: "adapter/mod.rs", compile: Box::new(compile) })
    }

    pub fn find_c(standard: &'static str) -> Option<Toolchain> {
        let compiler = tool::require_any_tool(&["cc", "gcc", "clang"])?;
        let compile = move |directory: &TestDirectory| {
            let strict_flags = [standard, "-pedantic", "-Wall", "-Wextra", "-Werror"];
            CommandOutput::capture(
                directory.create_command(&compiler).args(strict_flags).args(["suite.c", "-o", "suite"]),
            )
            .assert_status(0);
            directory.create_command(directory.get_path("suite"))
        };
        Some(Toolchain { test_file: "suite.c", adapter_file: "adapter.h", compile: Box::new(compile) })
    }

    pub fn find_java() -> Option<Toolchain> {
        let (javac, java) = (tool::require_tool("javac")?, tool::require_tool("java")?);
        let console = tool::require_file("/usr/share/java/junit-platform-console.jar")?;
        let libraries = "junit-jupiter-api junit-jupiter-engine junit-platform-commons junit-platform-console \
            junit-platform-engine junit-platform-launcher junit-platform-reporting opentest4j apiguardian-api picocli";
        let jars = libraries.split(' ').map(|name| console.with_file_name(format!("{name}.jar")));
        let class_path = std::env::join_paths(jars.chain([".".into()])).unwrap();
        let compile = move |directory: &TestDirectory| {
            let sources = ["PriceTest.java", "Adapter.java"];
            CommandOutput::capture(directory.create_command(&javac).env("CLASSPATH", &class_path).args(sources))
                .assert_status(0);
            let mut command = directory.create_command(&java);
            command.env("CLASSPATH", &class_path);
            command.args(["-XX:TieredStopAtLevel=1", "org.junit.platform.console.ConsoleLauncher"]);
            command.args(["--select-class", "PriceTest", "--fail-if-no-tests"]);
            command
        };
        Some(Toolchain { test_file: "PriceTest.java", adapter_file: "Adapter.java", compile: Box::new(compile) })
    }

    /// Returns the installed toolchains among Python, Rust, C and Java, each paired with its entry of `items`.
    pub fn find_all<T>(items: [T; 4]) -> impl Iterator<Item = (Toolchain, T)> {
        let toolchains = [Self::find_python(), Self::find_rust(), Self::find_c("-std=c99"), Self::find_java()];
        toolchains.into_iter().zip(items).filter_map(|(toolchain, item)| Some((toolchain?, item)))
    }

    /// Exports `suite.yaml` to `test_file`.
    pub fn export_suite(&self, directory: &TestDirectory, options: &[&str]) -> CommandOutput {
        directory.run_borgen(&[&["export", "suite.yaml", "-o", self.test_file], options].concat())
    }

    /// Compiles the export with the adapter, and returns the command that runs its tests.
    pub fn build_tests(&self, directory: &TestDirectory, adapter: &str) -> Command {
        directory.write(self.adapter_file, adapter);
        (self.compile)(directory)
    }
}
