//! The routes that senders call: `/webhooks/{source}`, `/healthz` and `/readyz`.

mod body;
mod budget;
mod client_ip;
mod response;
mod unread;

use std::{net::IpAddr, sync::Arc, time::Duration};

use actix_web::{HttpRequest, HttpResponse, http::StatusCode, web};
use hookproof_application::{
    readiness::Readiness,
    receive::{Answer, ReceiveWebhookUseCase, Refusal},
};
use hookproof_domain::{request::WebhookRequest, source::Source};
use ipnet::IpNet;
use scopeguard::ScopeGuard;
use serde_json::json;

pub use self::response::{not_found, respond};
use self::{body::BodyError, budget::Budget};

/// The intake routes. Make it once, outside actix's app factory, so that all workers share its limits.
pub struct Intake<Tx> {
    receive: Arc<ReceiveWebhookUseCase<Tx>>,
    readiness: Arc<Readiness>,
    trusted_proxies: Vec<IpNet>,
    body_timeout: Duration,
    budget: Arc<Budget>,
}

/// How requests are read.
#[derive(Debug, Clone)]
pub struct IntakeOptions {
    /// The peers whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<IpNet>,
    /// How long a body may take to arrive.
    pub body_timeout: Duration,
    /// The most bytes of bodies that are held at once.
    pub max_buffered_bytes: usize,
}

/// A body gets this long once the instance is stopping, so that its sender is answered before the drain ends.
const UPLOAD_WHILE_STOPPING: Duration = Duration::from_secs(10);

impl<Tx: Clone + Send + Sync + 'static> Intake<Tx> {
    /// The routes over this use case.
    pub fn new(receive: Arc<ReceiveWebhookUseCase<Tx>>, readiness: Arc<Readiness>, options: IntakeOptions) -> Self {
        let IntakeOptions { trusted_proxies, body_timeout, max_buffered_bytes } = options;
        Self { receive, readiness, trusted_proxies, body_timeout, budget: Arc::new(Budget::new(max_buffered_bytes)) }
    }

    /// Mounts `/webhooks/{source}`. Every request below `/webhooks` gets a receipt.
    pub fn mount_webhooks(self: &Arc<Self>, config: &mut web::ServiceConfig) {
        let intake = self.clone();
        config.service(web::scope("/webhooks").default_service(web::to(move |request, payload| {
            let intake = intake.clone();
            async move { intake.receive(request, payload).await }
        })));
    }

    /// Mounts `/healthz` and `/readyz`.
    pub fn mount_health(&self, config: &mut web::ServiceConfig) {
        let readiness = self.readiness.clone();
        let ready = move || {
            let readiness = readiness.clone();
            async move {
                if readiness.is_ready().await {
                    response::json(StatusCode::OK, &json!({ "status": "ready" }))
                } else {
                    response::json(StatusCode::SERVICE_UNAVAILABLE, &json!({ "status": "not_ready" }))
                }
            }
        };
        let alive = async || response::json(StatusCode::OK, &json!({ "status": "ok" }));
        config.service(web::resource("/healthz").get(alive).head(alive));
        config.service(web::resource("/readyz").get(ready.clone()).head(ready));
    }

    /// The sender's address: the peer or, behind trusted proxies, the last `X-Forwarded-For` entry that is not one.
    pub fn client_ip(&self, request: &HttpRequest) -> Option<IpAddr> {
        client_ip::client_ip(request, &self.trusted_proxies)
    }

    /// Reads a request for this source within its limits, or records why not and returns the answer.
    ///
    /// The body is taken from the payload as sent. actix's `Bytes` extractor would inflate it first.
    pub async fn read(
        &self,
        source: &Source,
        request: &HttpRequest,
        payload: &mut web::Payload,
    ) -> Result<WebhookRequest, Answer> {
        let method = request.method().as_str();
        let refusal = if source.scheme.methods().contains(&method) {
            // When a connection is reset, actix drops this future without a word.
            let mut arrived = scopeguard::guard(0, |bytes| {
                let refusal = Refusal::BodyIncomplete { bytes, timed_out: false };
                self.receive.refuse_unanswered(source.name.as_str(), refusal, self.client_ip(request));
            });
            let (limit, timeout) = (source.max_body_bytes, self.body_timeout);
            let body = tokio::select! {
                biased;
                body = body::read(request, payload, limit, timeout, &self.budget, &mut arrived) => body,
                () = self.last_call() => Err(BodyError::Shed("the instance is stopping")),
            };
            ScopeGuard::into_inner(arrived);
            match body {
                Ok(body) => {
                    let read = WebhookRequest::new(request.headers().iter().collect(), body);
                    return Ok(read.with_method(method).with_query(request.query_string()));
                }
                Err(BodyError::Shed(cause)) => return Err(self.receive.shed(source, cause)),
                Err(BodyError::Refused(refusal)) => refusal,
            }
        } else {
            Refusal::MethodNotAllowed { method: method.into() }
        };
        Err(self.receive.refuse(source.name.as_str(), refusal, self.client_ip(request)).await)
    }

    async fn last_call(&self) {
        self.readiness.stopping().await;
        tokio::time::sleep(UPLOAD_WHILE_STOPPING).await;
    }

    async fn receive(&self, request: HttpRequest, mut payload: web::Payload) -> HttpResponse {
        let rest = request.match_info().unprocessed();
        let name = rest.strip_prefix('/').unwrap_or(rest);
        let source = self.receive.source(name).map(Arc::as_ref);
        let answer = match source {
            Some(source) => match self.read(source, &request, &mut payload).await {
                Ok(webhook) => {
                    return respond(
                        Some(source),
                        self.receive.receive(source, webhook, self.client_ip(&request)).await,
                    );
                }
                Err(answer) => answer,
            },
            None => self.receive.refuse(name, Refusal::UnknownSource, self.client_ip(&request)).await,
        };
        unread::hang_up_after(respond(source, answer), payload)
    }
}
