//! Named times that all instances share.

use async_trait::async_trait;
use hookproof_application::readiness::WriteProbe;
use hookproof_domain::{
    clock::Timestamp,
    store::{Lane, StoreError, Transactions},
};
use sea_orm::{ConnectionTrait, EntityTrait, sea_query::OnConflict};
use strum::IntoStaticStr;

use super::{Database, Transaction, store_error};
use crate::entity::marker;

/// A time that is kept in the database.
#[derive(Debug, Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Marker {
    /// The latest write of a readiness check.
    Probe,
    /// The latest cleanup that succeeded.
    Cleanup,
    /// The minute before which receipts have been tallied.
    Tallied,
    /// The latest change to a tenant. Setting it makes changes commit one at a time.
    Tenants,
}

impl Marker {
    /// The time, if it was ever set.
    pub async fn read(self, connection: &impl ConnectionTrait) -> Result<Option<Timestamp>, StoreError> {
        let row = marker::Entity::find_by_id(<&str>::from(self)).one(connection).await.map_err(store_error)?;
        Ok(row.map(|row| row.at.and_utc()))
    }

    /// Sets the time.
    pub async fn set(self, transaction: &Transaction, at: Timestamp) -> Result<(), StoreError> {
        let row = marker::Model { name: <&str>::from(self).into(), at: at.naive_utc() };
        let replace = OnConflict::column(marker::Column::Name).update_column(marker::Column::At).to_owned();
        let insert = marker::Entity::insert(marker::ActiveModel::from(row)).on_conflict(replace);
        insert.exec_without_returning(transaction).await.map(drop).map_err(store_error)
    }
}

#[async_trait]
impl WriteProbe for Database {
    async fn write(&self, at: Timestamp) -> Result<(), StoreError> {
        let transaction = self.begin(Lane::Intake);
        Marker::Probe.set(&transaction, at).await?;
        self.commit(transaction).await
    }
}
