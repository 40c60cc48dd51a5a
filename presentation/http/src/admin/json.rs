//! Reading a JSON body within its limits.

use std::time::Duration;

use actix_web::{FromRequest, HttpRequest, dev::Payload, http::StatusCode, web};
use futures_util::future::LocalBoxFuture;
use serde::de::DeserializeOwned;

use super::ApiError;

/// A request's JSON object, whatever its content type says. An empty body reads as `{}`.
pub struct Json<T>(pub T);

const MAX_BYTES: usize = 1 << 20;
const ARRIVES_WITHIN: Duration = Duration::from_secs(30);
/// The `field` of an error that is about no one field.
const WHOLE: &str = "body";

impl<T: DeserializeOwned> FromRequest for Json<T> {
    type Error = actix_web::Error;
    type Future = LocalBoxFuture<'static, Result<Self, Self::Error>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let payload = web::Payload::from_request(request, payload);
        Box::pin(async move {
            let bytes = tokio::time::timeout(ARRIVES_WITHIN, payload.await?.to_bytes_limited(MAX_BYTES))
                .await
                .map_err(|_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "request_timeout", "the body took over 30 s"))?
                .map_err(|_| {
                    ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "payload_too_large", "the body is over 1 MiB")
                })?
                .map_err(|_| ApiError::invalid(WHOLE, "did not arrive whole"))?;
            Ok(Self(parse(&bytes)?))
        })
    }
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ApiError> {
    let bytes = match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii() {
        [] => b"{}",
        object @ [b'{', ..] => object,
        _ => return Err(ApiError::invalid(WHOLE, "must be a JSON object, in UTF-8")),
    };
    let mut reader = serde_json::Deserializer::from_slice(bytes);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let path = error.path().to_string();
        let message = error.inner().to_string();
        // serde reports a missing or repeated field at its parent, and names it only in the text.
        let field = match path.as_str() {
            _ if !error.inner().is_data() => WHOLE,
            "." => message.split('`').nth(1).unwrap_or(WHOLE),
            path => path,
        };
        ApiError::invalid(field, &message)
    })?;
    reader.end().map_err(|error| ApiError::invalid(WHOLE, error.to_string()))?;
    Ok(value)
}
