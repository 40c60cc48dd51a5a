//! `[schemes.NAME]`, as far as loading goes.

use super::{assert_holds, read, refusal};

const OWN: &str = r#"
    sources.shop.scheme = "Own-v2"
    [schemes.Own-v2]
    signed = "{body}"
    equal-bodies = "keep"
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
        ("equal-bodies = \"keep\"", "", "schemes.Own-v2:", "add `equal-bodies = \"merge\"` if"),
        ("\"keep\"", "\"by-delivery-id\"", "schemes.Own-v2:", "needs a scheme with a `delivery-id`"),
        ("\"keep\"", "\"kepe\"", "schemes.Own-v2.equal-bodies:", "did you mean `keep`?"),
        ("= \"Own-v2\"", "= \"own_v2\"", "sources.shop.scheme:", "did you mean `Own-v2`?"),
    ];
    for (right, wrong, key, mend) in cases {
        let message = refusal(&OWN.replace(right, wrong), &[]);
        assert_holds(&message, &[key, mend]);
        assert!(!message.contains("hush"), "{message}");
    }
}

#[test]
fn variables_adjust_one_sources_scheme_and_no_others() {
    let variables = [
        ("HOOKPROOF_SOURCES__A__EQUAL_BODIES", "merge"),
        ("HOOKPROOF_SOURCES__A__KEEP_HEADERS", "X-Region, X-Acme-*"),
        ("HOOKPROOF_SOURCES__A__SUBJECT", "body:/sender/id"),
        ("HOOKPROOF_SOURCES__A__REPLY", "{ body = '' }"),
    ];
    let settings = read("sources.a.scheme = 'github'\nsources.b.scheme = 'github'", &variables);
    let [adjusted, plain] = ["a", "b"].map(|name| settings.source(name).unwrap().scheme.clone());

    assert_eq!(adjusted.summary().identity, "body and type");
    assert_eq!(adjusted.summary().keep_headers, ["X-GitHub-*", "X-Region", "X-Acme-*"]);
    assert_eq!(adjusted.summary().subject.as_deref(), Some("body field sender.id"));
    assert_eq!(adjusted.reply().unwrap().body, "");
    assert_eq!(plain.summary().identity, "body and type and header X-GitHub-Delivery");
    assert_eq!(plain.reply(), None);
}

#[test]
fn an_adjustment_that_cannot_work_is_refused_under_its_source() {
    let cases = [
        ("stripe", "equal-bodies = 'by-delivery-id'", "needs a scheme with a `delivery-id`"),
        ("lever", "equal-bodies = 'keep'", "every event of this scheme has an id"),
        ("github", "equal-bodies = 'marge'", "did you mean `merge`?"),
        ("github", "keep-headers = ['X-Hub-Signature']", "is never kept"),
        ("github", "keep-headers = ['cookie']", "is never kept"),
        ("github", "keep-headers = ['X-Api-Key']", "is never kept"),
        ("github", "keep-headers = ['Content-Length']", "describes the connection"),
        ("github", "keep-headers = ['X-*-Id']", "a single `*` after it"),
        ("github", "keep-headers = ['X-Pin: hush']", "names of headers"),
        ("github", "keep-headers = 'X-Region'", "must be a list"),
        ("github", "subject = 'sender.id'", "is not a field"),
        ("github", "subject = 'header:Authorization'", "would expose"),
        ("slack", "reply = 'xml'", "must be \"json\", or a table"),
        ("slack", "reply = { text = '' }", "is not a known key"),
        ("slack", "success-status = 302", "from 200 to 299"),
    ];
    for (preset, key, mend) in cases {
        let message = refusal(&format!("[sources.shop]\nscheme = '{preset}'\n{key}"), &[]);
        assert_holds(&message, &["sources.shop", mend]);
        assert!(!message.contains("hush"), "{message}");
    }
}
