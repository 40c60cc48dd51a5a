use super::*;

const CELL: Cell<'_> = Cell { table: "notes", column: "text", row: &[b"ab", b"c"] };

fn read(keys: &[&str]) -> Result<Option<Codec>, SettingsError> {
    let name = |index| format!("HOOKPROOF_ENCRYPTION__KEYS__{index}__ENV");
    let places = (0..keys.len()).map(|index| (name(index), format!("KEY_{index}")));
    let values = keys.iter().enumerate().map(|(index, key)| (format!("KEY_{index}"), key.to_string()));
    Codec::new(&Settings::from_toml_with("", places.chain(values))?)
}

fn codec(keys: &[&str]) -> Codec {
    read(keys).unwrap().unwrap()
}

#[test]
fn a_value_that_openssl_encrypted_by_the_stored_format_decrypts() {
    let header = "01eff2f01a1cb88dd56465666768696a6b6c6d6e6f707172737475767778797a7b";
    let stored = hex::decode(format!("{header}c40f877c284cba5ea46481dc0ed40ba0f74b5f42f080d7b5")).unwrap();
    let codec = codec(&["AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8="]);
    assert_eq!(codec.decrypt(CELL, stored).unwrap(), b"a salary");
    assert_eq!(codec.current_key().to_string(), header[2..18]);
}

#[test]
fn values_of_any_size_come_back_and_never_encrypt_alike() {
    let codec = codec(&[&new_key()]);
    for size in [0, 1, 16, 17, 128 << 10] {
        let value = vec![b'x'; size];
        let [first, second] = [(); 2].map(|()| codec.encrypt(CELL, &value).unwrap());
        assert_eq!(first.len(), size + Codec::OVERHEAD);
        assert_ne!(first[HEADER_BYTES..], second[HEADER_BYTES..]);
        assert_eq!(codec.decrypt(CELL, first).unwrap(), value);
    }
}

#[test]
fn a_ciphertext_decrypts_in_no_other_cell() {
    let codec = codec(&[&new_key()]);
    let stored = codec.encrypt(CELL, b"a salary").unwrap();
    for other in [
        Cell { table: "drafts", ..CELL },
        Cell { column: "title", ..CELL },
        Cell { row: &[b"ab", b"d"], ..CELL },
        Cell { row: &[b"a", b"bc"], ..CELL },
        Cell { table: "notest", column: "ext", ..CELL },
    ] {
        assert_eq!(codec.decrypt(other, stored.clone()), Err(CodecError::Damaged), "{other:?}");
    }
}

#[test]
fn any_change_to_a_ciphertext_is_noticed() {
    let codec = codec(&[&new_key()]);
    let stored = codec.encrypt(CELL, b"a salary").unwrap();
    for index in 0..stored.len() {
        let mut changed = stored.clone();
        changed[index] ^= 1;
        assert!(codec.decrypt(CELL, changed).is_err(), "byte {index}");
        assert_eq!(codec.decrypt(CELL, stored[..index].to_vec()), Err(CodecError::Damaged));
    }
}

#[test]
fn the_first_key_encrypts_and_all_decrypt() {
    let old = new_key();
    let new = new_key();
    let before = codec(&[&old]);
    let during = codec(&[&new, &old]);
    let after = codec(&[&new]);
    let stored = before.encrypt(CELL, b"old").unwrap();
    assert_eq!(during.decrypt(CELL, stored.clone()).unwrap(), b"old");
    assert_eq!(after.decrypt(CELL, stored), Err(CodecError::MissingKey(before.current_key())));
    assert_eq!(after.decrypt(CELL, during.encrypt(CELL, b"new").unwrap()).unwrap(), b"new");
}

#[test]
fn a_key_of_another_size_or_form_is_refused_and_not_quoted() {
    assert!(read(&[]).unwrap().is_none());
    for bad in ["c2hvcnQ=", &"ab".repeat(32), "correct horse battery staple"] {
        let message = read(&[&new_key(), bad]).unwrap_err().to_string();
        assert!(message.contains("encryption.keys[1]") && message.contains("32 bytes in base64"), "{message}");
        assert!(!message.contains(bad), "{message}");
    }
    assert!(Settings::from_toml("encryption.keys = []").unwrap_err().to_string().contains("is empty"));
}
