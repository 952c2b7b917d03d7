//! Writes reports to standard output and notices to standard error. Unlike `println!`, nothing
//! here panics when the reader has gone.

use crate::shared::SCHEMA;
use anyhow::{Context, Result};
use serde::Serialize;
use std::collections::HashMap;
use std::fmt::{self, Display, Formatter};
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use vecadd_arrays::{Exit, Name, Problem, bad_input, escaped_lines};

/// The command that was asked for, once that is known. An error's document names it.
pub static COMMAND: OnceLock<String> = OnceLock::new();

/// What a command found, as text and as JSON.
pub trait Report: Serialize {
    const COMMAND: &str;

    fn exit(&self) -> Exit;

    fn write_text(&self, f: &mut Formatter<'_>) -> fmt::Result;

    fn to_text(&self) -> String {
        escaped_lines(&fmt::from_fn(|f| self.write_text(f)).to_string())
    }
}

/// A report, and whether its text shows all of its rows.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Shown<'a, R> {
    pub report: &'a R,
    #[serde(skip)]
    pub has_every_row: bool,
}

#[derive(Serialize)]
struct Document<'a, R> {
    schema: u32,
    command: &'static str,
    version: &'static str,
    #[serde(flatten)]
    report: &'a R,
}

pub fn to_json<R: Report>(report: &R) -> Result<String> {
    let version = env!("CARGO_PKG_VERSION");
    let document = Document { schema: SCHEMA, command: R::COMMAND, version, report };
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}

pub fn show(report: &impl Report, json: bool) -> Result<Exit> {
    print(&if json { to_json(report)? } else { report.to_text() })?;
    Ok(report.exit())
}

pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("writing to standard output"),
    }
}

/// Whether it is a pipe or a device, which keeps all that is written to it.
pub fn is_stream(path: &Path) -> bool {
    path.exists() && !path.is_file() && !path.is_dir()
}

/// Refuses two flags that name one file, since the second form would replace the first.
pub fn require_distinct<'a>(
    files: impl IntoIterator<Item = (&'a str, Option<&'a Path>)>,
) -> Result<()> {
    let mut flags = HashMap::new();
    for (flag, path) in files {
        if let Some(path) = path.filter(|path| !is_stream(path))
            && let Some(earlier) = flags.insert(std::path::absolute(path)?, flag)
        {
            return Err(bad_input!("{earlier} and {flag} both name {}", Name::of(path)));
        }
    }
    Ok(())
}

pub fn to_stderr(text: impl Display) {
    to_stderr_unescaped(escaped_lines(&text.to_string()));
}

pub fn to_stderr_unescaped(text: String) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn notice(text: impl Display) {
    to_stderr(format_args!("note: {text}"));
}

/// Replaces the characters that XML cannot hold even when escaped. Its writers escape the rest.
pub fn xml_safe(text: &str) -> String {
    text.replace(
        |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}

pub fn fail(error: &anyhow::Error, json: bool) -> Exit {
    let problem = Problem::from(error);
    to_stderr(format_args!("error: {}", problem.message));
    if json {
        print_problem(&problem);
    }
    problem.exit_code
}

/// Shows what clap has to say. That is a problem, unless it is the help or the version.
pub fn usage(error: &clap::Error) -> Option<Problem> {
    if !error.use_stderr() {
        let _ = error.print();
        return None;
    }
    let text = error.to_string();
    to_stderr(text.trim_end());
    let message = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let problem = Problem::bad_input(message);
    if std::env::args_os().any(|argument| argument == "--json") {
        print_problem(&problem);
    }
    Some(problem)
}

fn print_problem(problem: &Problem) {
    let _ = print(&problem_to_json(problem));
}

pub fn problem_to_json(problem: &Problem) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let time = humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string();
    let document = serde_json::json!({ "schema": SCHEMA, "command": COMMAND.get(), "version": version, "time": time, "error": problem });
    format!("{document:#}\n")
}

/// Each warning starts with its line break.
pub fn write_warnings(f: &mut Formatter<'_>, warnings: &[String]) -> fmt::Result {
    warnings.iter().try_for_each(|warning| write!(f, "\nwarning: {warning}"))
}
