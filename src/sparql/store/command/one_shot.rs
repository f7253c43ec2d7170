//! An engine that is run once for each request.

use std::fs::File;
use std::io::Write;
use std::process::Command;
use std::sync::{Arc, OnceLock};

use crate::server::{
    Ended, FailureKind, Gate, Halt, Limits, RequestError, excerpt, mentions, run_to_end, unavailable,
};
use crate::sparql::store::backend::{AnswerKind, Backend, Scale, update_text};
use crate::sparql::store::config::Commands;
use crate::sparql::store::data_files::DataFiles;
use crate::sparql::store::results::read_printed_answer;
use crate::sparql::syntax::{Answer, Dataset, Step, parse_data};

pub struct OneShot {
    commands: Arc<Commands>,
    files: DataFiles,
    limits: Limits,
    halt: Arc<Halt>,
    gate: Gate,
    /// What it printed to standard error when it first succeeded, which tells nothing of a failure.
    usual_stderr: OnceLock<String>,
}

impl OneShot {
    pub fn new(commands: Arc<Commands>, files: DataFiles, limits: Limits, halt: Arc<Halt>) -> Self {
        OneShot { commands, files, limits, halt, gate: Gate::default(), usual_stderr: OnceLock::new() }
    }

    /// The text is in a file where the words have `placeholder`, and else on standard input.
    fn run_on(
        &self,
        words: &[String],
        (placeholder, ending): (&str, &str),
        text: &str,
        scale: Scale,
    ) -> Result<Ended, RequestError> {
        let mut file =
            tempfile::Builder::new().suffix(ending).tempfile_in(self.files.folder()).map_err(unavailable)?;
        file.write_all(text.as_bytes()).map_err(unavailable)?;
        let path = file.path().to_string_lossy();
        let filled: Vec<_> =
            self.files.fill(words).iter().map(|word| word.replace(placeholder, &path)).collect();
        let mut command = self.commands.surroundings.command(&filled);
        if !mentions(words, placeholder) {
            command.stdin(File::open(file.path()).map_err(unavailable)?);
        }
        self.run(command, scale).map_err(|failure| RequestError {
            message: failure.message.replace(&self.files.without_folder(&path), &format!("request{ending}")),
            ..failure
        })
    }

    /// Fails unless it ends with status 0.
    fn run(&self, command: Command, scale: Scale) -> Result<Ended, RequestError> {
        let mut ended = run_to_end(command, scale.apply(self.limits), &self.halt)?;
        if ended.status.success() {
            self.usual_stderr.get_or_init(|| ended.stderr.clone());
        } else if let Some(usual) = self.usual_stderr.get() {
            ended.stderr = ended.stderr.split_inclusive('\n').filter(|line| !usual.contains(line)).collect();
        }
        let is_crash = |status| self.commands.crash_statuses.iter().any(|crash| i32::from(*crash) == status);
        let (status, said) = (ended.status, ended.complaint());
        match status.code() {
            Some(0) => Ok(ended),
            Some(code) if !is_crash(code) && said.is_empty() => Err(RequestError::refused(status)),
            Some(code) if !is_crash(code) => Err(self.failure(FailureKind::Refused, &cause_first(&said))),
            _ => Err(self.failure(FailureKind::Crash, &format!("the engine ended ({status})\n{said}"))),
        }
    }

    fn failure(&self, kind: FailureKind, message: &str) -> RequestError {
        RequestError::new(kind, excerpt(&self.commands.secrets.scrub(&self.files.without_folder(message))))
    }
}

/// Python names the cause in the last line, and other programs in the first.
fn cause_first(complaint: &str) -> String {
    match complaint.rsplit_once('\n') {
        Some((rest, last)) if rest.contains("Traceback (most recent call last)") => format!("{last}\n{rest}"),
        _ => complaint.to_owned(),
    }
}

impl Backend for OneShot {
    fn load(&self, data: &Arc<Dataset>, scale: Scale) -> Result<(), RequestError> {
        self.files.write(data)?;
        if self.commands.load.is_empty() {
            return Ok(());
        }
        self.run(self.commands.surroundings.command(&self.files.fill(&self.commands.load)), scale).map(drop)
    }

    fn query(&self, text: &str, answer_kind: AnswerKind, scale: Scale) -> Result<Answer, RequestError> {
        let words =
            if answer_kind == AnswerKind::Graph { &self.commands.run_graph } else { &self.commands.run };
        let ended = self.run_on(words, ("{query}", ".rq"), text, scale)?;
        read_printed_answer(&ended.stdout, answer_kind).map_err(|problem| {
            self.failure(FailureKind::Malformed, &format!("{problem}\n{}", ended.complaint()))
        })
    }

    fn write(&self, step: &Step, text: Option<&str>, scale: Scale) -> Result<(), RequestError> {
        let words = &self.commands.run_update;
        let ended = self.run_on(words, ("{update}", ".ru"), &update_text(step, text)?, scale)?;
        if mentions(words, "{dir}") {
            return Ok(());
        }
        let format = self.files.format;
        let after = parse_data(&ended.stdout, format, None).map_err(|error| {
            self.failure(
                FailureKind::Malformed,
                &format!("the printed dataset is not valid {}: {error}", format.name()),
            )
        })?;
        self.load(&Arc::new(after), scale)
    }

    fn gate(&self) -> &Gate {
        &self.gate
    }

    fn epoch(&self) -> u64 {
        0
    }

    fn release(&self) -> Result<(), RequestError> {
        self.files.remove();
        Ok(())
    }
}
