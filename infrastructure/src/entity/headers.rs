//! Headers as one stored value: a line of `name:value` for each, with the value percent-encoded.

use hookproof_domain::request::Headers;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode, percent_encode};

const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

pub fn encode(headers: &Headers) -> Vec<u8> {
    let mut text = String::new();
    for (name, value) in headers.iter() {
        text.extend([name, ":"].into_iter().chain(percent_encode(value, ESCAPED)).chain(["\n"]));
    }
    text.into_bytes()
}

pub fn decode(stored: &[u8]) -> Headers {
    let text = String::from_utf8_lossy(stored);
    let pairs = text.lines().filter_map(|line| line.split_once(':'));
    pairs.map(|(name, value)| (name, percent_decode(value.as_bytes()).collect::<Vec<_>>())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_read_back_the_same() {
        let every_byte: Vec<u8> = (0..=255).collect();
        let headers = Headers::from_iter([("x-a", &every_byte[..]), ("x-a", b""), ("link", b"a:%41\r\nb: c")]);
        assert_eq!(decode(&encode(&headers)), headers);
    }
}
