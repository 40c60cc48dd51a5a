//! Claiming nonces and identities.
//!
//! A claim inserts every key with one random number, leaving taken keys as they are. If the count of affected rows
//! shows that some were taken, the rows with that number are the ones that were free.

use std::{collections::BTreeSet, marker::PhantomData};

use async_trait::async_trait;
use hookproof_domain::{
    clock::Timestamp,
    identity::{Identity, WebhookIdentityRepository},
    key_claim::KeyRepository,
    nonce::{Nonce, WebhookNonceRepository},
    store::StoreError,
};
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, DbBackend, EntityTrait, QueryFilter, Value};

use crate::{
    database::{Transaction, bulk, store_error},
    entity::{identity, nonce},
};

/// A table of keys: [`Nonce`]s or [`Identity`]s.
pub struct SqlKeyRepository<Key>(PhantomData<Key>);

impl WebhookNonceRepository<Transaction> for SqlKeyRepository<Nonce> {}
impl WebhookIdentityRepository<Transaction> for SqlKeyRepository<Identity> {}

impl<Key> Default for SqlKeyRepository<Key> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

#[async_trait]
impl<Key: StoredKey> KeyRepository<Transaction, Key> for SqlKeyRepository<Key> {
    async fn claim(
        &self,
        transaction: &Transaction,
        keys: BTreeSet<Key>,
        at: Timestamp,
    ) -> Result<BTreeSet<Key>, StoreError> {
        // A new key counts as one affected row. A taken one counts as none on SQLite, and on MySQL as two, but only
        // if the row changes: unchanged, it would count as one, like a new key.
        let conflict = match transaction.get_database_backend() {
            DbBackend::MySql => "ON DUPLICATE KEY UPDATE collisions = collisions + 1",
            _ => "ON CONFLICT DO NOTHING",
        };
        let claim = rand::random_range(1..i64::MAX);
        if Key::insert(transaction, &keys, claim, at, conflict).await? == keys.len() as u64 {
            return Ok(keys);
        }
        let mut free = BTreeSet::new();
        for list in Key::conditions(&keys) {
            let rows = Key::Entity::find().filter(list).filter(Key::CLAIM.eq(claim)).all(transaction).await;
            free.extend(rows.map_err(store_error)?.into_iter().filter_map(Key::from_row));
        }
        Ok(free)
    }

    async fn release(&self, transaction: &Transaction, keys: BTreeSet<Key>) -> Result<(), StoreError> {
        for list in Key::conditions(&keys) {
            bulk::delete::<Key::Entity>(transaction, list).await?;
        }
        Ok(())
    }
}

/// How a kind of key lies in its table.
trait StoredKey: Ord + Sized + Send + Sync + 'static {
    type Entity: EntityTrait;
    const CLAIM: <Self::Entity as EntityTrait>::Column;

    fn insert(
        transaction: &Transaction,
        keys: &BTreeSet<Self>,
        claim: i64,
        at: Timestamp,
        conflict: &str,
    ) -> impl Future<Output = Result<u64, StoreError>> + Send;

    /// Conditions that together select exactly these keys.
    fn conditions(keys: &BTreeSet<Self>) -> Vec<Condition>;

    fn from_row(row: <Self::Entity as EntityTrait>::Model) -> Option<Self>;
}

impl StoredKey for Nonce {
    type Entity = nonce::Entity;
    const CLAIM: nonce::Column = nonce::Column::Claim;

    async fn insert(
        transaction: &Transaction,
        keys: &BTreeSet<Self>,
        claim: i64,
        at: Timestamp,
        conflict: &str,
    ) -> Result<u64, StoreError> {
        use nonce::Column;
        let row = |key: &Self| {
            [
                (Column::Source, key.source().as_str().into()),
                (Column::Nonce, key.as_bytes().into()),
                (Column::ReceivedAt, at.naive_utc().into()),
                (Column::Claim, claim.into()),
            ]
        };
        bulk::insert(transaction, keys.iter().map(row).collect(), conflict).await
    }

    fn conditions(keys: &BTreeSet<Self>) -> Vec<Condition> {
        let keys: Vec<_> = keys.iter().collect();
        let lists = keys.chunk_by(|a, b| a.source() == b.source()).flat_map(bulk::in_lists);
        let condition = |list: Vec<&Self>| {
            Condition::all()
                .add(nonce::Column::Source.eq(list[0].source().as_str()))
                .add(nonce::Column::Nonce.is_in(list.iter().map(|key| key.as_bytes())))
        };
        lists.map(condition).collect()
    }

    fn from_row(row: nonce::Model) -> Option<Self> {
        Self::new(row.source.parse().ok()?, &row.nonce)
    }
}

impl StoredKey for Identity {
    type Entity = identity::Entity;
    const CLAIM: identity::Column = identity::Column::Claim;

    async fn insert(
        transaction: &Transaction,
        keys: &BTreeSet<Self>,
        claim: i64,
        _: Timestamp,
        conflict: &str,
    ) -> Result<u64, StoreError> {
        use identity::Column;
        let row = |key: &Self| [(Column::Identity, key.as_bytes()[..].into()), (Column::Claim, claim.into())];
        bulk::insert(transaction, keys.iter().map(row).collect(), conflict).await
    }

    fn conditions(keys: &BTreeSet<Self>) -> Vec<Condition> {
        let keys: Vec<Value> = keys.iter().map(|key| key.as_bytes()[..].into()).collect();
        bulk::in_lists(&keys).map(|list| identity::Column::Identity.is_in(list).into()).collect()
    }

    fn from_row(row: identity::Model) -> Option<Self> {
        row.identity.try_into().ok().map(Self::from_bytes)
    }
}
