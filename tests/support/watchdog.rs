//! Cleaning up after a test process, however it ends.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::random_hex;

/// A folder under `target/tmp` that is removed when this is dropped or the test process ends.
///
/// It is not under `/tmp`, which is memory on many systems: a flush there would prove nothing.
pub struct Scratch {
    path: PathBuf,
    _remover: Watchdog,
}

impl Scratch {
    /// Makes an empty folder.
    pub fn new() -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("scratch-{}", random_hex(6)));
        // A server that is being killed at the same moment may still add a file, hence the retries.
        let remover = Watchdog::new(r#"for _ in 1 2 3 4 5; do rm -rf "$1" && break; sleep 1; done"#, &path);
        std::fs::create_dir_all(&path).unwrap();
        Self { path, _remover: remover }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// A shell that runs a script once its input closes: when this is dropped, or when the kernel closes the pipe of a
/// test process that was killed, aborted, or ended with this in a static.
pub struct Watchdog(Child);

impl Watchdog {
    /// Arms `script`, which sees `argument` as `$1`.
    pub fn new(script: &str, argument: impl AsRef<OsStr>) -> Self {
        let shell = Command::new("sh")
            .args(["-c", &format!("trap '' HUP INT TERM; read -r _; {script}"), "watchdog"])
            .arg(argument)
            // In a group of its own, it survives the Ctrl-C or time-out that ends the tests.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("`sh` starts");
        Self(shell)
    }

    /// The process group that it leads.
    pub fn group(&self) -> i32 {
        self.0.id().try_into().unwrap()
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}
