//! Trading the admin token for a session cookie, and giving the cookie up.

use actix_web::{
    HttpRequest, HttpResponse,
    http::{
        StatusCode,
        header::{LOCATION, ORIGIN, SET_COOKIE},
    },
    web,
};
use maud::html;
use serde::Deserialize;

use super::{
    Console,
    guard::from_this_origin,
    link::Link,
    session::{LIFETIME, Session},
    view::layout::{self, Page},
    visit::{COOKIE_NAME, Change, Visit},
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SignIn {
    token: String,
    /// The page that the visitor wanted.
    next: String,
}

pub(super) async fn form(request: HttpRequest, query: Option<web::Query<SignIn>>) -> HttpResponse {
    page(&request, &query.map(|query| query.0.next).unwrap_or_default(), false)
}

pub(super) async fn sign_in(
    request: HttpRequest,
    console: web::Data<Console>,
    form: Option<web::Form<SignIn>>,
) -> HttpResponse {
    let SignIn { token, next } = form.map(web::Form::into_inner).unwrap_or_default();
    let peer = request.peer_addr().map(|address| tracing::field::display(address.ip()));
    // A token pasted from a file or a terminal often brings a line ending along.
    if !console.token.accepts(token.trim().as_bytes()) {
        tracing::warn!(peer, "console sign-in refused");
        return page(&request, &next, true);
    }
    tracing::info!(peer, "console sign-in");
    let session = Session::start(&console.token.digest(), console.operations.now());
    set_cookie(&request, &session.cookie, LIFETIME.num_seconds(), destination(&Link::root(&request), &next))
}

pub(super) async fn sign_out(request: HttpRequest, visit: Visit, change: Option<web::Form<Change>>) -> HttpResponse {
    match visit.confirm(change) {
        Ok(()) => set_cookie(&request, "", 0, visit.root.join("sign-in").to_string()),
        Err(problem) => visit.refuse(problem),
    }
}

fn page(request: &HttpRequest, next: &str, refused: bool) -> HttpResponse {
    let root = Link::root(request);
    let destination = destination(&root, next);
    let content = html! {
        form.card.sign-in method="post" action=(root.join("sign-in")) {
            h1 { "Sign in" }
            p.muted #help {
                "Use the admin token: " code { "admin.token" } " in the settings says where it is. After "
                code { "serve --init" } ", look in " code { "hookproof-data/" } "."
            }
            @if refused { p.alarm role="alert" { "That is not the admin token." } }
            input type="hidden" name="next" value=(destination);
            label {
                span { "Admin token" }
                input type="password" name="token" required autofocus autocomplete="current-password"
                    aria-describedby="help" aria-invalid=(refused);
            }
            button.primary { "Sign in" }
            // A browser keeps a strict cookie back when a link in an alert leads here, and sends it for this link.
            @if !next.is_empty() && !refused && from_this_origin(request) != Some(true) {
                p.muted { "Followed a link while signed in? " a href=(destination) { "Continue" } }
            }
        }
    };
    let status = if refused { StatusCode::FORBIDDEN } else { StatusCode::OK };
    layout::respond(&root, None, Page { status, ..Page::new("Sign in", None, content) })
}

fn destination(root: &Link, next: &str) -> String {
    if root.holds(next) { next.into() } else { root.to_string() }
}

fn set_cookie(request: &HttpRequest, value: &str, seconds: i64, destination: String) -> HttpResponse {
    // The form's origin shows HTTPS even behind a proxy that does not say so.
    let https = request.headers().get(ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https://"));
    let secure = if https { "; Secure" } else { "" };
    let path = Link::root(request);
    let cookie = format!("{COOKIE_NAME}={value}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}");
    HttpResponse::SeeOther().insert_header((LOCATION, destination)).insert_header((SET_COOKIE, cookie)).finish()
}
