//! Claiming nonces and identities.
//!
//! A hopeful transaction inserts them plainly, and fails if one is taken. Any other inserts them with one random
//! number, leaving taken keys as they are: the rows that then have this number are the ones that were free.

use async_trait::async_trait;
use hookproof_domain::{
    clock::Timestamp,
    identity::Identity,
    nonce::{Keys, Nonce, WebhookNonceRepository},
    store::StoreError,
};
use sea_orm::{DbBackend, QueryResult, Value};

use crate::{
    database::{
        Writer, bulk,
        sql::{IDENTITIES, Index, NONCES, Sql},
        store_error,
    },
    entity::{identity, nonce, unreadable},
};

/// The used nonces and identities.
pub struct SqlNonceRepository;

#[async_trait]
impl<Tx: Writer> WebhookNonceRepository<Tx> for SqlNonceRepository {
    async fn claim(&self, transaction: &Tx, keys: Keys, at: Timestamp) -> Result<Keys, StoreError> {
        if transaction.is_hopeful() {
            insert(transaction, &keys, at, None).await?;
            return Ok(keys);
        }
        let claim = rand::random_range(1..i64::MAX);
        insert(transaction, &keys, at, Some(claim)).await?;

        let nonces = NONCES.select(transaction, "source, nonce", Index::Primary);
        let identities = IDENTITIES.select(transaction, "'', identity", Index::Primary);
        let branches = restricted(&keys, nonces, identities).into_iter().map(|query| query.and("claim =", Some(claim)));
        let Some(query) = branches.reduce(Sql::union_all) else { return Ok(keys) };
        let mut free = Keys::default();
        for row in transaction.read(query.into()).await? {
            add_key(&mut free, &row)?;
        }
        Ok(free)
    }

    async fn release(&self, transaction: &Tx, keys: Keys) -> Result<(), StoreError> {
        for delete in restricted(&keys, NONCES.delete(transaction), IDENTITIES.delete(transaction)) {
            transaction.write(delete.into()).await?;
        }
        Ok(())
    }
}

async fn insert(transaction: &impl Writer, keys: &Keys, at: Timestamp, claim: Option<i64>) -> Result<(), StoreError> {
    let conflict = match (claim, transaction.get_database_backend()) {
        (None, _) => "",
        (Some(_), DbBackend::MySql) => "ON DUPLICATE KEY UPDATE claim = claim",
        (Some(_), _) => "ON CONFLICT DO NOTHING",
    };
    let nonce_row = |key: &Nonce| {
        [
            (nonce::Column::Source, key.source().as_str().into()),
            (nonce::Column::Nonce, key.as_bytes().into()),
            (nonce::Column::ReceivedAt, at.naive_utc().into()),
            (nonce::Column::Claim, claim.into()),
        ]
    };
    let identity_row = |key: &Identity| {
        [(identity::Column::Identity, key.as_bytes()[..].into()), (identity::Column::Claim, claim.into())]
    };
    bulk::insert(transaction, keys.nonces.iter().map(nonce_row).collect(), conflict).await?;
    bulk::insert(transaction, keys.identities.iter().map(identity_row).collect(), conflict).await
}

/// The statement on nonces for each source's, and the one on identities for those: together, for exactly these keys.
fn restricted(keys: &Keys, on_nonces: Sql, on_identities: Sql) -> Vec<Sql> {
    let mut statements = Vec::new();
    let nonces: Vec<_> = keys.nonces.iter().collect();
    for nonces in nonces.chunk_by(|a, b| a.source() == b.source()) {
        let of_source = on_nonces.clone().and("source =", Some(nonces[0].source().as_str()));
        statements.push(of_source.among("nonce", nonces.iter().map(|nonce| nonce.as_bytes())));
    }
    if !keys.identities.is_empty() {
        let identities = keys.identities.iter().map(|identity| Value::from(&identity.as_bytes()[..]));
        statements.push(on_identities.among("identity", identities));
    }
    statements
}

/// An identity's row has no source.
fn add_key(keys: &mut Keys, row: &QueryResult) -> Result<(), StoreError> {
    let (source, key): (String, Vec<u8>) = row.try_get_many_by_index().map_err(store_error)?;
    if source.is_empty() {
        keys.identities.insert(Identity::from_bytes(key.try_into().map_err(unreadable("identity"))?));
    } else {
        keys.nonces.extend(Nonce::new(source.parse().map_err(unreadable("source"))?, &key));
    }
    Ok(())
}
