//! Why a request got no answer, in words.

use std::{error::Error, io};

use hookproof_domain::queue::{Fault, Unavailability};
use hyper_util::client::legacy;
use rustls::CertificateError;

pub(super) fn read(error: &legacy::Error) -> (Unavailability, Fault) {
    let cause = root_cause(error);
    if !error.is_connect() {
        return (Unavailability::Failing, Fault::new("connection", &format!("the destination broke off: {cause}")));
    }
    let cause = match cause.downcast_ref() {
        Some(rustls::Error::InvalidCertificate(error)) => format!("its certificate {}", certificate_trouble(error)),
        Some(rustls::Error::InvalidMessage(_)) => "it does not speak TLS; check the URL's scheme and port".into(),
        Some(rustls::Error::AlertReceived(_) | rustls::Error::PeerIncompatible(_)) => {
            "it refused the TLS handshake; it must take TLS 1.2 or 1.3 for this name, with no client certificate".into()
        }
        _ => cause.to_string(),
    };
    (Unavailability::Unreachable, Fault::new("connect", &format!("cannot connect to the destination: {cause}")))
}

fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    // The `source` of an I/O error passes over the error that it wraps.
    let wrapped = error.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
    wrapped.map(|inner| inner as &dyn Error).or_else(|| error.source()).map_or(error, root_cause)
}

fn certificate_trouble(error: &CertificateError) -> &'static str {
    use CertificateError::*;
    match error {
        Expired | ExpiredContext { .. } => "has expired",
        NotValidYet | NotValidYetContext { .. } => "is not valid yet; check both clocks",
        NotValidForName | NotValidForNameContext { .. } => "is for another name than the URL's host",
        Revoked => "has been revoked",
        BadEncoding => "is malformed",
        UnknownIssuer | BadSignature => {
            "is self-signed, or not from an authority that this system trusts; add the authority to the system's \
             certificates, and have the destination send its whole chain"
        }
        // Most often an authority's own certificate, which is what `openssl req -x509` makes.
        _ => {
            "is self-signed, or not fit for a server; it needs a server certificate from an authority that this system trusts"
        }
    }
}
