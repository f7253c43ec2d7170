//! The parent's side: start the child, talk to it, kill it when it takes too long.

use std::io::{self, BufReader, ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::child;
use super::wire::{self, Message, Reader};
use crate::runtime::lock;
use crate::server::{FailureKind, Gate, Halt, Limits, RequestError, excerpt};
use crate::sparql::store::backend::{AnswerKind, Backend, Scale, update_text};
use crate::sparql::syntax::{Answer, Dataset, LARGE_DATA, Step};

const START: Limits = Limits { time: Duration::from_secs(30), bytes: 0 };
/// Room for a reply that is an error message.
const SMALL_REPLY: usize = 8192;
/// In bytes. A query with few lawful rows can lead the engine into a product that fills the machine.
const MEMORY_FOR_LIGHT_WORK: usize = 40 << 20;
const MEMORY_FOR_A_QUAD: usize = 2 << 10;
/// The engine recurses over a long query.
const MEMORY_FOR_A_BYTE_OF_QUERY: usize = 2 << 10;
/// How long the child may work unwatched.
const WATCH: Duration = Duration::from_millis(25);

pub struct Embedded {
    optimizer: bool,
    limits: Limits,
    halt: Arc<Halt>,
    process: Mutex<Option<Process>>,
    gate: Gate,
    epoch: AtomicU64,
}

impl Embedded {
    pub(in crate::sparql::store) fn new(optimizer: bool, limits: Limits, halt: Arc<Halt>) -> Self {
        Embedded {
            optimizer,
            limits,
            halt,
            process: Mutex::default(),
            gate: Gate::default(),
            epoch: 0.into(),
        }
    }

    /// A panic leaves the child running, so the commonest crash costs no new process.
    fn exchange(&self, request: Message, scale: Scale) -> Result<Answer, RequestError> {
        let mut process = lock(&self.process);
        let running =
            process.as_mut().ok_or_else(|| RequestError::new(FailureKind::Crash, "the engine has ended"))?;
        let limits = scale.apply(self.limits);
        let is_light = scale.most_rows != usize::MAX;
        let most_growth = MEMORY_FOR_LIGHT_WORK
            + running.quads * MEMORY_FOR_A_QUAD
            + request.body().len() * MEMORY_FOR_A_BYTE_OF_QUERY;
        running.socket.get_mut().memory =
            is_light.then(|| MemoryWatch { child: running.child.id(), most_growth, at_first_look: None });
        let error = match request
            .send(&mut &running.socket.get_ref().stream)
            .and_then(|()| running.receive(limits))
        {
            Ok(reply) => {
                drop(process);
                return wire::read_reply(&reply);
            }
            Err(error) => error,
        };
        let last_words = running.end();
        *process = None;
        self.epoch.fetch_add(1, Ordering::SeqCst);
        self.halt.check()?;
        Err(match error.kind() {
            ErrorKind::TimedOut => RequestError::timed_out(limits.time),
            ErrorKind::OutOfMemory => {
                RequestError::skipped("the engine was stopped for the memory that it took")
            }
            _ => RequestError::new(FailureKind::Crash, last_words),
        })
    }
}

impl Backend for Embedded {
    fn load(&self, data: &Arc<Dataset>, scale: Scale) -> Result<(), RequestError> {
        let mut process = lock(&self.process);
        // Ending a process frees large data far sooner than the engine does.
        process.take_if(|running| running.quads >= LARGE_DATA);
        let running = match &mut *process {
            Some(running) => running,
            None => process.insert(Process::start(self.optimizer, &self.halt)?),
        };
        running.quads = data.len();
        drop(process);
        Message::load(data).try_for_each(|message| self.exchange(message, scale).map(drop))
    }

    fn query(&self, text: &str, _: AnswerKind, scale: Scale) -> Result<Answer, RequestError> {
        let mut request = Message::new(wire::QUERY);
        request.number(scale.apply(self.limits).bytes);
        request.number(scale.most_rows);
        request.text(text);
        self.exchange(request, scale)
    }

    fn write(&self, step: &Step, text: Option<&str>, scale: Scale) -> Result<(), RequestError> {
        let mut request = Message::new(wire::UPDATE);
        request.text(&update_text(step, text)?);
        self.exchange(request, scale).map(drop)
    }

    fn gate(&self) -> &Gate {
        &self.gate
    }

    fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::SeqCst)
    }

    fn release(&self) -> Result<(), RequestError> {
        *lock(&self.process) = None;
        Ok(())
    }
}

struct Process {
    child: Child,
    socket: BufReader<Socket>,
    /// As last loaded.
    quads: usize,
}

impl Process {
    fn start(optimizer: bool, halt: &Arc<Halt>) -> Result<Self, RequestError> {
        let program = child::program();
        let start = || {
            // A socket pair, unlike a pipe, has timeouts, so no thread has to watch the child.
            let (stream, theirs) = UnixStream::pair()?;
            stream.set_read_timeout(Some(WATCH))?;
            stream.set_write_timeout(Some(START.time))?;
            let child = Command::new(&program)
                .arg(child::FLAG)
                .args((!optimizer).then_some(child::UNOPTIMIZED))
                .stdin(OwnedFd::from(theirs))
                .stdout(Stdio::null())
                .stderr(Stdio::piped())
                // Out of reach of the terminal's Ctrl-C, which would look like a crash.
                .process_group(0)
                .spawn()?;
            let (since, patience) = (Instant::now(), START.time);
            let socket = Socket { stream, halt: halt.clone(), since, patience, memory: None };
            let mut process = Process { child, socket: BufReader::with_capacity(1 << 16, socket), quads: 0 };
            match process.receive(START)?.split_first() {
                Some((&wire::DONE, rest)) if Reader::new(rest).text() == Some(wire::GREETING) => Ok(process),
                _ => Err(io::Error::other(format!("it is not {}", wire::GREETING))),
            }
        };
        start().map_err(|error: io::Error| {
            let message = format!("cannot start {} as the embedded store: {error}", program.display());
            halt.check()
                .map_or_else(RequestError::from, |()| RequestError::new(FailureKind::Unavailable, message))
        })
    }

    fn receive(&mut self, limits: Limits) -> io::Result<Vec<u8>> {
        let socket = self.socket.get_mut();
        (socket.since, socket.patience) = (Instant::now(), limits.time);
        wire::receive(&mut self.socket, limits.bytes.saturating_add(SMALL_REPLY))
    }

    /// Kills it if it still runs, and says how it ended.
    fn end(&mut self) -> String {
        let _ = self.child.kill();
        let status = self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        let mut said = String::new();
        if let Some(stderr) = self.child.stderr.take() {
            let _ = stderr.take(SMALL_REPLY as u64).read_to_string(&mut said);
        }
        // Earlier lines name the thread by a number that differs from run to run.
        let said = said.lines().rfind(|line| !line.is_empty() && !line.starts_with("note:"));
        excerpt(&format!("the engine ended ({status}) {}", said.unwrap_or_default()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

/// Only what one request adds counts, so that earlier ones do not decide whether it is skipped.
struct MemoryWatch {
    child: u32,
    most_growth: usize,
    at_first_look: Option<usize>,
}

impl MemoryWatch {
    fn is_outgrown(&mut self) -> bool {
        allocated_memory(self.child)
            .is_some_and(|now| now > *self.at_first_look.get_or_insert(now) + self.most_growth)
    }
}

/// In bytes, where the system has `/proc`.
fn allocated_memory(process: u32) -> Option<usize> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.split_whitespace().next());
    Some(kilobytes?.parse::<usize>().ok()? << 10)
}

/// Reads until its patience or the run ends, or the child outgrows its memory.
struct Socket {
    stream: UnixStream,
    halt: Arc<Halt>,
    since: Instant,
    patience: Duration,
    memory: Option<MemoryWatch>,
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.stream.read(buffer) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                    if self.since.elapsed() >= self.patience || self.halt.check().is_err() {
                        return Err(ErrorKind::TimedOut.into());
                    }
                    if self.memory.as_mut().is_some_and(MemoryWatch::is_outgrown) {
                        return Err(ErrorKind::OutOfMemory.into());
                    }
                }
                other => return other,
            }
        }
    }
}
