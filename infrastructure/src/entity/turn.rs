//! The lines in which a delivery has the turn.

use sea_orm::entity::prelude::*;

#[derive(Debug, Clone, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "webhook_turns")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub line: Vec<u8>,
    /// How often the turn was given up. Raising it locks the row without a round trip of its own.
    pub passes: i64,
}

#[derive(Debug, Clone, Copy, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
