//! Events' exact bytes and their context. Cleanup and erasure delete the row.

use hookproof_domain::content::Content;
use sea_orm::entity::prelude::*;

use super::headers;

#[derive(Debug, Clone, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "webhook_event_bodies")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Vec<u8>,
    pub headers: Vec<u8>,
    pub body: Vec<u8>,
    pub query: Option<Vec<u8>>,
    pub key_id: Option<String>,
    pub delivery_id: Option<String>,
}

#[derive(Debug, Clone, Copy, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}

impl From<Model> for Content {
    fn from(row: Model) -> Self {
        Self {
            headers: headers::decode(&row.headers),
            query: String::from_utf8_lossy(&row.query.unwrap_or_default()).into_owned(),
            key_id: row.key_id,
            delivery_id: row.delivery_id,
            body: row.body.into(),
        }
    }
}
