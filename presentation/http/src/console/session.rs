//! Sessions that no instance stores: the cookie is an expiry and a random number, signed with the admin token.
//!
//! Any instance with the same token accepts it, and a new token ends every session.

use chrono::TimeDelta;
use hmac::{Hmac, KeyInit, Mac};
use hookproof_domain::clock::Timestamp;
use sha2::Sha256;
use subtle::ConstantTimeEq;

/// One sign-in.
pub(super) struct Session {
    /// The cookie's value.
    pub(super) cookie: String,
    /// What this session's forms carry. Another site can make a browser send the cookie, but cannot read this.
    pub(super) form_token: String,
}

/// The digest of the admin token.
type Key = [u8; 32];

/// How long a sign-in lasts.
pub(super) const LIFETIME: TimeDelta = TimeDelta::hours(12);

impl Session {
    pub(super) fn start(key: &Key, now: Timestamp) -> Self {
        let random = hex::encode(rand::random::<[u8; 16]>());
        Self::sign(key, &format!("{}-{random}", (now + LIFETIME).timestamp()))
    }

    /// The session that this cookie stands for, unless it is forged or over.
    pub(super) fn resume(key: &Key, cookie: &str, now: Timestamp) -> Option<Self> {
        let (claims, _) = cookie.split_once('.')?;
        let session = Some(Self::sign(key, claims)).filter(|session| same(&session.cookie, cookie))?;
        let expiry: i64 = claims.split_once('-')?.0.parse().ok()?;
        (now.timestamp() < expiry).then_some(session)
    }

    pub(super) fn issued_form(&self, form_token: &str) -> bool {
        same(&self.form_token, form_token)
    }

    fn sign(key: &Key, claims: &str) -> Self {
        // HMAC pads a short key with zeros to a whole block; doing so here leaves no length to refuse.
        let block: [u8; 64] = std::array::from_fn(|index| key.get(index).copied().unwrap_or(0));
        let mac = Hmac::<Sha256>::new(&block.into());
        let tag =
            |purpose: &str| hex::encode(mac.clone().chain_update(purpose).chain_update(claims).finalize().into_bytes());
        Self { cookie: format!("{claims}.{}", tag("console session\n")), form_token: tag("console form\n") }
    }
}

fn same(expected: &str, offered: &str) -> bool {
    expected.as_bytes().ct_eq(offered.as_bytes()).into()
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;

    use super::*;

    fn started() -> (Key, Timestamp, Session) {
        let key = [7; 32];
        let now = DateTime::from_timestamp(1_800_000_000, 0).unwrap();
        let session = Session::start(&key, now);
        (key, now, session)
    }

    #[test]
    fn a_session_ends_after_twelve_hours() {
        let (key, now, session) = started();
        let resumes = |seconds| Session::resume(&key, &session.cookie, now + TimeDelta::seconds(seconds)).is_some();
        assert!(resumes(0) && resumes(12 * 3600 - 1));
        assert!(!resumes(12 * 3600));
    }

    #[test]
    fn no_character_of_a_cookie_can_be_changed_or_dropped() {
        let (key, now, Session { cookie, .. }) = started();
        for (index, old) in cookie.char_indices() {
            let changed = format!("{}{}{}", &cookie[..index], if old == '9' { '8' } else { '9' }, &cookie[index + 1..]);
            assert!(Session::resume(&key, &changed, now).is_none(), "{changed}");
            assert!(Session::resume(&key, &cookie[..index], now).is_none());
        }
    }

    #[test]
    fn a_form_token_is_no_cookie_and_serves_one_session() {
        let (key, now, session) = started();
        let (claims, _) = session.cookie.split_once('.').unwrap();
        assert!(Session::resume(&key, &format!("{claims}.{}", session.form_token), now).is_none());
        assert!(session.issued_form(&session.form_token));
        assert!(!Session::start(&key, now).issued_form(&session.form_token));
    }
}
