//! A child process that cannot outlive the tests.

use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};

use super::watchdog::Watchdog;
use super::{Output, Scratch, eventually};

/// A running program. It is killed, with its own children, when this is dropped or the test process ends.
///
/// Its output goes to files, so it never blocks on a full pipe. A failing test prints the end of its log.
pub struct Process {
    program: PathBuf,
    child: Child,
    _killer: Watchdog,
    output: Scratch,
}

impl Process {
    /// Starts `command` with no input.
    pub fn spawn(command: &mut Command) -> Self {
        Self::spawn_with_input(command, b"")
    }

    /// Starts `command` with `input` as its standard input.
    pub fn spawn_with_input(command: &mut Command, input: &[u8]) -> Self {
        let output = Scratch::new();
        let file = |name| output.path().join(name);
        std::fs::write(file("stdin"), input).unwrap();
        // The watchdog kills its own group, which the child joins: no process id is kept that could be reused.
        let killer = Watchdog::new("kill -s KILL 0", "");
        let program = PathBuf::from(command.get_program());
        let child = command
            .process_group(killer.group())
            .stdin(File::open(file("stdin")).unwrap())
            .stdout(File::create(file("stdout")).unwrap())
            .stderr(File::create(file("stderr")).unwrap())
            .spawn()
            .unwrap_or_else(|error| panic!("{} does not start: {error}", program.display()));
        Self { program, child, _killer: killer, output }
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Sends a signal by name: `TERM`, `INT`, `STOP`, `CONT`.
    pub fn signal(&mut self, name: &str) {
        assert_eq!(self.exited(), None, "it ended before SIG{name}");
        let kill = Command::new("sh").args(["-c", &format!("kill -s {name} {}", self.id())]).status();
        assert!(kill.unwrap().success());
    }

    /// `kill -9`, returning once it is gone.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// How it ended, if it has.
    pub fn exited(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    /// Waits for it to end by itself.
    pub async fn wait(&mut self) -> Output {
        let status = eventually("the process to end", async || self.exited()).await;
        Output { status, stdout: self.read("stdout"), stderr: self.stderr() }
    }

    /// Its standard output so far.
    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&self.read("stdout")).into_owned()
    }

    /// Its standard error so far.
    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&self.read("stderr")).into_owned()
    }

    /// Its resident memory, in KiB.
    pub fn resident_kib(&self) -> u64 {
        self.status_kib("VmRSS:")
    }

    /// The most resident memory that it has had, in KiB.
    pub fn peak_resident_kib(&self) -> u64 {
        self.status_kib("VmHWM:")
    }

    fn status_kib(&self, field: &str) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id())).expect("Linux's /proc");
        let value = status.lines().find_map(|line| line.strip_prefix(field)).expect("a running process");
        value.trim_end_matches("kB").trim().parse().unwrap()
    }

    fn read(&self, stream: &str) -> Vec<u8> {
        std::fs::read(self.output.path().join(stream)).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.stderr();
            let lines: Vec<_> = log.lines().collect();
            let end = lines[lines.len().saturating_sub(25)..].join("\n");
            eprintln!("--- the end of the log of {} ---\n{end}", self.program.display());
        }
    }
}
