//! The tenants whose secrets hookproof stores.

use sea_orm::entity::prelude::*;

#[derive(Debug, Clone, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "webhook_tenants")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub source: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub tenant: String,
    /// The tenant as JSON, encrypted.
    pub secrets: Vec<u8>,
    /// The id of the key that encrypted it.
    pub data_key: i64,
    pub updated_at: DateTime,
}

#[derive(Debug, Clone, Copy, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
