//! A `mysqld` to start private servers from: the one on the PATH, else conda-forge's.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, ensure};
use sha2::{Digest, Sha256};

use crate::support::Scratch;

/// A MySQL server program, and a data folder that it has initialised.
pub struct Distribution {
    mysqld: PathBuf,
    template: PathBuf,
}

impl Distribution {
    /// The first that works, or a line for each that did not.
    pub fn find() -> Result<&'static Self, &'static str> {
        static FOUND: LazyLock<Result<Distribution, String>> = LazyLock::new(|| {
            // Other test processes may be installing or initialising too.
            fs::create_dir_all(home()).unwrap();
            let lock = File::create(home().join("lock")).unwrap();
            lock.lock().unwrap();
            let found = on_path("mysqld").context("there is none").and_then(Distribution::of).or_else(|no_mysqld| {
                install().and_then(Distribution::of).map_err(|no_conda| {
                    format!("- mysqld on the PATH: {no_mysqld:#}\n- mysql-server from conda-forge: {no_conda:#}")
                })
            });
            lock.unlock().unwrap();
            found
        });
        FOUND.as_ref().map_err(String::as_str)
    }

    /// Fills `data` from the template, which takes a fraction of the time of initialising it.
    pub fn copy_template(&self, data: &Path) {
        run(Command::new("cp").arg("-R").arg(&self.template).arg(data)).unwrap();
        // It holds the server's UUID, which must differ within a cluster.
        fs::remove_file(data.join("auto.cnf")).unwrap();
    }

    /// `mysqld` on `data`, deaf to the machine's option files.
    pub fn command(&self, data: &Path) -> Command {
        let mut mysqld = Command::new(&self.mysqld);
        // `--no-defaults` would also forget, at a restart, what `SET PERSIST` had saved.
        mysqld.arg("--defaults-file=/dev/null");
        // Root must name itself to be allowed; for anyone else the option is ignored with a warning.
        mysqld.arg("--user=root").arg(format!("--datadir={}", data.display()));
        mysqld
    }

    fn of(mysqld: PathBuf) -> anyhow::Result<Self> {
        let version = run(Command::new(&mysqld).arg("--version"))?;
        ensure!(["Ver 8.", "Ver 9."].iter().any(|v| version.contains(v)), "not MySQL 8 or 9: {}", version.trim());
        let template = home().join(format!("template-{}", hex::encode(&Sha256::digest(version)[..6])));
        let this = Self { mysqld, template };
        if !this.template.exists() {
            let scratch = Scratch::new();
            let data = scratch.path().join("data");
            run(this.command(&data).args(["--initialize-insecure", "--innodb-redo-log-capacity=8M"]))?;
            fs::rename(data, &this.template)?;
        }
        Ok(this)
    }
}

fn install() -> anyhow::Result<PathBuf> {
    let prefix = home().join("conda-forge");
    let complete = prefix.join(".complete");
    if !complete.exists() {
        let installer = ["micromamba", "mamba", "conda"].into_iter().find_map(on_path);
        let installer = installer.context("none of micromamba, mamba and conda is on the PATH")?;
        if prefix.exists() {
            fs::remove_dir_all(&prefix)?;
        }
        let mut create = Command::new(installer);
        create.args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"]);
        run(create.arg(&prefix).arg("mysql-server=8.4"))?;
        File::create(complete)?;
    }
    Ok(prefix.join("bin/mysqld"))
}

fn home() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("mysql")
}

fn on_path(program: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
}

fn run(command: &mut Command) -> anyhow::Result<String> {
    let output = command.output().with_context(|| format!("{command:?} does not start"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
