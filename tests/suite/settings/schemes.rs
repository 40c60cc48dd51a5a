//! `[schemes.NAME]`, as far as loading goes.

use super::{assert_holds, read, refusal};

const OWN: &str = r#"
    sources.shop.scheme = "Own-v2"
    [schemes.Own-v2]
    signed = "{body}"
    signature = { from = "header:X-Signature", encoding = "hex" }
"#;

#[test]
fn a_source_uses_a_scheme_that_the_file_defines_and_a_variable_adjusts() {
    let settings = read(OWN, &[("HOOKPROOF_SCHEMES__OWN_V2__SUCCESS_STATUS", "200")]);
    let scheme = &settings.source("shop").unwrap().scheme;
    assert_eq!((scheme.name(), scheme.success_status()), ("Own-v2", Some(200)));
}

#[test]
fn a_mistake_in_a_scheme_is_named_with_its_mend() {
    let cases = [
        ("signed =", "singed =", "schemes.Own-v2.singed:", "did you mean `signed`?"),
        ("\"hex\"", "\"base46\"", "schemes.Own-v2.signature.encoding:", "did you mean `base64`?"),
        ("signed = \"{body}\"", "", "schemes.Own-v2:", "lacks the key `signed`"),
        ("signed =", "unsigned-body = 'hush'\nsigned =", "schemes.Own-v2.unsigned-body:", "must be a boolean"),
        ("signed =", "id = 'header:X-Id'\nsigned =", "schemes.Own-v2:", "sign"),
        ("= \"Own-v2\"", "= \"own_v2\"", "sources.shop.scheme:", "did you mean `Own-v2`?"),
    ];
    for (right, wrong, key, mend) in cases {
        let message = refusal(&OWN.replace(right, wrong), &[]);
        assert_holds(&message, &[key, mend]);
        assert!(!message.contains("hush"), "{message}");
    }
}
