//! Settings: the file, the variables that override it, and the secrets that it points to.

mod consumers;
mod files;
mod forward;
mod refusals;
mod schemes;
mod secrets;
mod values;
mod variables;

use hookproof_infrastructure::settings::Settings;

fn read(text: &str, variables: &[(&str, &str)]) -> Settings {
    Settings::from_toml_with(text, variables.iter().copied()).unwrap()
}

fn refusal(text: &str, variables: &[(&str, &str)]) -> String {
    Settings::from_toml_with(text, variables.iter().copied()).expect_err(text).to_string()
}

#[track_caller]
fn assert_holds(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "no {part:?} in: {message}");
    }
}
