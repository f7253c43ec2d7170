//! Runs a store's `start` command, and makes sure that it ends with rd2.

use std::fs::File;
use std::io::{self, PipeWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::{Signal, kill_process_group, test_kill_process_group};

use super::config::{Entry, Launch, Secrets};
use super::excerpt::excerpt;
use super::halt::{Halt, Limits};
use super::output::Output;
use super::subprocess::{ProcessGroup, run_to_end};

const GRACE: Duration = Duration::from_secs(5);
/// What a recipe prints for `--check` once it has its files.
const READY: &str = "ready";

/// What a built-in recipe says of this machine: whether it has been downloaded, or what it lacks.
pub fn recipe_status(entry: &Entry) -> Result<String, String> {
    let launch = Launch::read(entry).map_err(|error| error.0)?.filter(|launch| launch.is_recipe);
    run_recipe(&launch.ok_or("it is no recipe")?, "--check", &Halt::default())
}

/// Says what the recipe lacks before it downloads anything.
pub fn prepare_recipe(launch: &Launch, name: &str, halt: &Halt) -> Result<(), String> {
    if run_recipe(launch, "--check", halt)? != READY {
        let _ = writeln!(io::stderr(), "rd2: downloading {name}, once");
        run_recipe(launch, "--fetch", halt)?;
    }
    Ok(())
}

fn run_recipe(launch: &Launch, flag: &str, halt: &Halt) -> Result<String, String> {
    let mut command = launch.surroundings.command(&launch.start);
    command.arg(flag);
    let limits = Limits { time: launch.timeout, bytes: usize::MAX };
    let ended = run_to_end(command, limits, halt).map_err(|failure| failure.message)?;
    if ended.status.success() {
        return Ok(String::from_utf8_lossy(&ended.stdout).trim().to_owned());
    }
    let own = format!("{}: ", launch.start[0]);
    let lines = ended.stderr.lines().rev().map(|line| line.strip_prefix(&own).unwrap_or(line));
    Err(excerpt(&lines.filter(|line| !line.starts_with("installing ")).collect::<Vec<_>>().join("\n")))
}

/// A stack trace names the server's files, and so the user.
fn without_home(text: &str, home: Option<&Path>) -> String {
    match home.filter(|home| home.parent().is_some()) {
        Some(home) => text.replace(&*home.join("").to_string_lossy(), "~/"),
        None => text.to_owned(),
    }
}

pub struct Launcher {
    launch: Launch,
    port: u16,
    secrets: Secrets,
    log_path: Option<PathBuf>,
    running: Option<Running>,
}

struct Running {
    server: ProcessGroup,
    output: Output,
    since: Instant,
}

impl Launcher {
    pub fn new(launch: Launch, port: u16, secrets: Secrets, name: &str, folder: Option<&Path>) -> Self {
        Launcher {
            launch,
            port,
            secrets,
            log_path: folder.map(|folder| folder.join(format!("{name}.log"))),
            running: None,
        }
    }

    pub fn was_started(&self) -> bool {
        self.running.is_some()
    }

    /// The end of what the server has printed since its last start. It goes into findings, which are handed on.
    pub fn last_output(&self) -> Option<String> {
        let lines = self.running.as_ref()?.output.last_lines();
        (!lines.is_empty()).then(|| without_home(&lines.join("\n"), std::env::home_dir().as_deref()))
    }

    fn command(&self, words: &[String], pipe: PipeWriter) -> io::Result<Command> {
        let mut command = self.launch.surroundings.command(words);
        command.env("RD2_PORT", self.port.to_string()).stdout(pipe.try_clone()?).stderr(pipe);
        Ok(command)
    }

    fn capture(&self) -> io::Result<(Output, PipeWriter)> {
        let open = |path: &PathBuf| {
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            File::options().create(true).append(true).open(path)
        };
        Output::capture(self.log_path.as_ref().map(open).transpose()?, self.secrets.clone())
    }

    pub fn start(&mut self) -> Result<(), String> {
        self.launch.surroundings.announce(&self.secrets.scrub(&self.launch.start[0]));
        self.launch.surroundings.unnamed_file = None;
        let no_log = |error| format!("cannot open a log for it: {error}");
        let (output, pipe) = self.capture().map_err(no_log)?;
        let server = ProcessGroup::spawn(&mut self.command(&self.launch.start, pipe).map_err(no_log)?)?;
        self.running = Some(Running { server, output, since: Instant::now() });
        Ok(())
    }

    /// Fails once waiting for the server has no point. A command may end well and leave the server running.
    pub fn check(&mut self) -> Result<(), String> {
        let Some(running) = &mut self.running else { return Ok(()) };
        let limit = humantime::format_duration(self.launch.timeout);
        let problem = match running.server.leader.try_wait() {
            Ok(Some(status)) if !status.success() => format!("failed ({status})"),
            _ if running.since.elapsed() > self.launch.timeout => {
                format!("did not open port {} within {limit} (`start_timeout`)", self.port)
            }
            _ => return Ok(()),
        };
        let log =
            self.log_path.as_ref().map(|path| format!(" Its log is {}", path.display())).unwrap_or_default();
        let last_line = running.output.last_lines().pop().unwrap_or_else(|| "it printed nothing".into());
        Err(format!("`{}` {problem}: {}.{log}", self.launch.start[0], last_line.trim_end_matches('.')))
    }

    pub fn stop(&mut self) {
        let Some(Running { mut server, output, .. }) = self.running.take() else { return };
        if !self.launch.stop.is_empty()
            && let Ok((stop_output, pipe)) = self.capture()
        {
            let _ = self.command(&self.launch.stop, pipe).and_then(|mut stop| stop.status());
            stop_output.await_end();
        }
        let (group, since) = (server.id(), Instant::now());
        let _ = kill_process_group(group, Signal::TERM);
        while server.leader.try_wait().is_ok()
            && test_kill_process_group(group).is_ok()
            && since.elapsed() < GRACE
        {
            std::thread::sleep(Duration::from_millis(5));
        }
        drop(server);
        output.await_end();
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        self.stop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stack_trace_does_not_name_the_user() {
        let trace = "/home/kim/.cache/a.so(run+0x1f) /home/kimono/b.so";
        let shown = |home: &str| without_home(trace, Some(Path::new(home)));
        assert_eq!(shown("/home/kim"), "~/.cache/a.so(run+0x1f) /home/kimono/b.so");
        assert_eq!(shown("/"), trace);
    }
}
