//! The programs under test, built from the sources as they are now.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// The `hookproof` binary, in the profile of the running test or benchmark.
pub fn binary() -> PathBuf {
    PROFILE_FOLDER.join("hookproof")
}

/// An example of the `hookproof` package.
pub fn example(name: &str) -> PathBuf {
    PROFILE_FOLDER.join("examples").join(name)
}

/// The top of the checkout.
pub fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Cargo builds no other package's programs for a test, so the first use asks it to.
static PROFILE_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let test = std::env::current_exe().unwrap();
    let folder = test.ancestors().nth(2).expect("a test runs from `<profile>/deps`");
    let profile = folder.file_name().unwrap().to_str().unwrap();

    let mut cargo = Command::new(env!("CARGO"));
    // `--examples` brings in the features of dev-dependencies, so every dependency is the one already built.
    cargo.args(["build", "--workspace", "--bins", "--examples", "--profile"]);
    cargo.arg(if profile == "debug" { "dev" } else { profile });
    cargo.arg("--target-dir").arg(folder.parent().unwrap()).current_dir(workspace_root());
    // Build scripts watch the variables that cargo gave this test, and would run again.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    let built = cargo.output().expect("cargo starts");
    assert!(built.status.success(), "hookproof does not build:\n{}", String::from_utf8_lossy(&built.stderr));
    folder.to_owned()
});
