//! Which tenants were set or removed of late.

use sea_orm::entity::prelude::*;

#[derive(Debug, Clone, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "webhook_tenant_changes")]
pub struct Model {
    /// Counts up from 1 without a gap, in the order of the commits.
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i64,
    /// Random. It tells this change from one that got the same number after the database lost its latest commits.
    pub stamp: i64,
    pub source: String,
    pub tenant: String,
}

#[derive(Debug, Clone, Copy, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
