//! An engine that stays running, and answers each line of JSON with one. `docs/test-your-engine.md` has the protocol.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::runtime::lock;
use crate::server::{
    FailureKind, Gate, Halt, Limits, Output, ProcessGroup, RequestError, excerpt, unavailable,
};
use crate::sparql::store::backend::{AnswerKind, Backend, Scale, update_text};
use crate::sparql::store::config::Commands;
use crate::sparql::store::data_files::DataFiles;
use crate::sparql::store::results::read_printed_answer;
use crate::sparql::syntax::{Answer, Dataset, Step};

/// What the first request gets beyond its own time.
const START: Duration = Duration::from_secs(60);

pub struct LineProtocol {
    commands: Arc<Commands>,
    files: DataFiles,
    limits: Limits,
    halt: Arc<Halt>,
    process: Mutex<Option<Process>>,
    gate: Gate,
    epoch: AtomicU64,
}

/// The fields that a reply can have beside those of SPARQL results.
#[derive(Deserialize)]
struct Reply {
    error: Option<String>,
    graph: Option<String>,
}

impl LineProtocol {
    pub fn new(commands: Arc<Commands>, files: DataFiles, limits: Limits, halt: Arc<Halt>) -> Self {
        let (process, gate, epoch) = Default::default();
        LineProtocol { commands, files, limits, halt, process, gate, epoch }
    }

    /// Gives the reply's line, and its graph if it has one.
    fn exchange(&self, request: Value, limits: Limits) -> Result<(Vec<u8>, Option<String>), RequestError> {
        let mut process = lock(&self.process);
        let running =
            process.as_mut().ok_or_else(|| RequestError::new(FailureKind::Crash, "the engine has ended"))?;
        let reply = running.ask(format!("{request}\n"), limits, &self.halt).and_then(|line| {
            let reply = serde_json::from_slice::<Reply>(&line).map_err(|error| {
                let line = String::from_utf8_lossy(&line);
                let problem = format!(
                    "the reply is not one line of JSON; print all else to standard error\n{error}: {line}"
                );
                RequestError::new(FailureKind::Malformed, problem)
            })?;
            Ok((line, reply))
        });
        // Whatever it prints next could be taken for the reply to another request.
        if reply.is_err() {
            *process = None;
            self.epoch.fetch_add(1, Ordering::SeqCst);
        }
        let result = reply.and_then(|(line, reply)| match reply.error {
            Some(error) => Err(RequestError::refused(error)),
            None => Ok((line, reply.graph)),
        });
        result.map_err(|failure| self.fit_to_show(failure))
    }

    fn fit_to_show(&self, failure: RequestError) -> RequestError {
        let message = excerpt(&self.commands.secrets.scrub(&self.files.without_folder(&failure.message)));
        RequestError { message, ..failure }
    }
}

impl Backend for LineProtocol {
    fn load(&self, data: &Arc<Dataset>, scale: Scale) -> Result<(), RequestError> {
        self.files.write(data)?;
        let (mut process, mut limits) = (lock(&self.process), scale.apply(self.limits));
        if process.is_none() {
            *process = Some(Process::start(&self.commands, &self.files).map_err(unavailable)?);
            limits.time += START;
        }
        drop(process);
        self.exchange(json!({ "load": self.files.data().to_string_lossy() }), limits).map(drop)
    }

    fn query(&self, text: &str, answer_kind: AnswerKind, scale: Scale) -> Result<Answer, RequestError> {
        let (line, graph) = self.exchange(json!({ "query": text }), scale.apply(self.limits))?;
        let answer = match (answer_kind, graph) {
            (AnswerKind::Graph, Some(graph)) => read_printed_answer(graph.as_bytes(), answer_kind),
            (AnswerKind::Graph, None) => {
                Err("the reply to a CONSTRUCT or DESCRIBE has no \"graph\"".to_owned())
            }
            _ => read_printed_answer(&line, answer_kind),
        };
        answer.map_err(|problem| self.fit_to_show(RequestError::new(FailureKind::Malformed, problem)))
    }

    fn write(&self, step: &Step, text: Option<&str>, scale: Scale) -> Result<(), RequestError> {
        self.exchange(json!({ "update": update_text(step, text)? }), scale.apply(self.limits)).map(drop)
    }

    fn gate(&self) -> &Gate {
        &self.gate
    }

    fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::SeqCst)
    }

    fn release(&self) -> Result<(), RequestError> {
        *lock(&self.process) = None;
        self.files.remove();
        Ok(())
    }
}

/// A thread does the writing and reading, since either can block.
struct Process {
    group: ProcessGroup,
    /// Each with the most bytes that its reply may have.
    requests: Sender<(String, usize)>,
    replies: Receiver<Vec<u8>>,
    stderr: Output,
}

impl Process {
    fn start(commands: &Commands, files: &DataFiles) -> Result<Self, String> {
        let (stderr, pipe) =
            Output::capture(None, commands.secrets.clone()).map_err(|error| error.to_string())?;
        let mut command = commands.surroundings.command(&files.fill(&commands.serve));
        let mut group =
            ProcessGroup::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(pipe))?;
        let pipes = group.leader.stdin.take().zip(group.leader.stdout.take()).ok_or("it has no pipes")?;
        let ((requests, incoming), (outgoing, replies)) = (channel(), channel());
        let thread = std::thread::Builder::new().spawn(move || relay(pipes, &incoming, &outgoing));
        thread.map_err(|error| format!("cannot start a thread: {error}"))?;
        Ok(Process { group, requests, replies, stderr })
    }

    fn ask(&mut self, request: String, limits: Limits, halt: &Halt) -> Result<Vec<u8>, RequestError> {
        let since = Instant::now();
        let _ = self.requests.send((request, limits.bytes));
        loop {
            match self.replies.recv_timeout(Halt::TICK.min(limits.time)) {
                Ok(line) if line.ends_with(b"\n") => return Ok(line),
                Ok(line) if line.len() >= limits.bytes => return Err(RequestError::too_large(limits.bytes)),
                Err(RecvTimeoutError::Timeout) if since.elapsed() >= limits.time => {
                    return Err(RequestError::timed_out(limits.time));
                }
                // A child of its own may keep the pipe open.
                Err(RecvTimeoutError::Timeout) if matches!(self.group.leader.try_wait(), Ok(None)) => {
                    halt.check()?
                }
                _ => return Err(self.crash()),
            }
        }
    }

    fn crash(&mut self) -> RequestError {
        let said = self.stderr.last_lines().join("\n");
        let _ = self.group.leader.kill();
        let status =
            self.group.leader.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        RequestError::new(FailureKind::Crash, format!("the engine ended ({status})\n{said}"))
    }
}

fn relay(
    (mut stdin, stdout): (ChildStdin, ChildStdout),
    requests: &Receiver<(String, usize)>,
    replies: &Sender<Vec<u8>>,
) -> io::Result<()> {
    let mut stdout = BufReader::new(stdout);
    for (request, most_bytes) in requests {
        let mut line = Vec::new();
        stdin.write_all(request.as_bytes())?;
        stdout.by_ref().take(most_bytes as u64).read_until(b'\n', &mut line)?;
        replies.send(line).map_err(io::Error::other)?;
    }
    Ok(())
}
