//! Replaying and discarding one delivery.

use actix_web::{HttpResponse, http::StatusCode, web};
use hookproof_domain::history::Selection;

use crate::console::{
    link::see_other,
    problem::Problem,
    visit::{Change, Visit},
};

pub async fn replay(visit: Visit, change: Option<web::Form<Change>>) -> HttpResponse {
    act(&visit, change, "replayed", async |selection| {
        let result = visit.operations.replay(&selection.into(), false).await?;
        Ok((result.replayed == 0).then(|| result.to_string()))
    })
    .await
}

pub async fn discard(visit: Visit, change: Option<web::Form<Change>>) -> HttpResponse {
    act(&visit, change, "discarded", async |selection| {
        let result = visit.operations.discard(&selection, false).await?;
        Ok((result.discarded == 0).then(|| result.to_string()))
    })
    .await
}

/// Applies `action` to the delivery that the address names. It returns the reason if it changed nothing.
async fn act(
    visit: &Visit,
    change: Option<web::Form<Change>>,
    done: &str,
    action: impl AsyncFnOnce(Selection) -> Result<Option<String>, Problem>,
) -> HttpResponse {
    let response = async {
        visit.confirm(change)?;
        let id = visit.id()?;
        let mut selection = Selection::of([id]);
        selection.filter.consumer = visit.parameter("consumer").map(Into::into);
        match action(selection).await? {
            Some(reason) => Err(Problem::new(StatusCode::CONFLICT, "Nothing was changed", reason)),
            None => Ok(see_other(visit.events().join(id).with(done, 1))),
        }
    };
    response.await.unwrap_or_else(|problem| visit.refuse(problem))
}
