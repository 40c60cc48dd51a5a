//! Who gets the room for kept rejections when it is full.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::{IpAddr, Ipv6Addr},
};

use crate::{clock::Timestamp, id::Id};

/// The rows of one room. The next to give way is the largest row of the address that holds most.
///
/// Every body that is written or deleted also goes into MySQL's binary log, so strangers must not be able to replace
/// rows without end. Two rules see to that:
///
/// - A full room takes a newcomer only in place of something at least twice as large. See [`Self::admits`].
/// - A row gives way only once the room is full without it. Otherwise a tiny request could free a large gap, for a
///   large one to fill, over and over. So a full room is over its size by less than one row.
#[derive(Debug)]
pub struct Room {
    size: u64,
    used: u64,
    rows: BTreeSet<Footprint>,
    shares: BTreeMap<Network, u64>,
    by_share: BTreeSet<(u64, Network)>,
}

/// What one kept rejection takes of a room. They sort by address, then by size, then by age.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Footprint {
    network: Network,
    /// What it is charged.
    pub bytes: u64,
    /// Its id.
    pub id: Id,
}

/// An address that has a share. All requests whose address is not known have one together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Network(Option<IpAddr>);

impl Footprint {
    /// The footprint of a row that is charged so many bytes.
    pub fn new(id: Id, client_ip: Option<IpAddr>, bytes: u64) -> Self {
        let network = client_ip.map(|address| match address.to_canonical() {
            // Whoever has one IPv6 address has its whole /64.
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & !u128::from(u64::MAX)).into(),
            address => address,
        });
        Self { network: Network(network), bytes, id }
    }
}

impl Room {
    /// An empty room of so many bytes.
    pub fn new(size: u64) -> Self {
        Self { size, used: 0, rows: BTreeSet::new(), shares: BTreeMap::new(), by_share: BTreeSet::new() }
    }

    /// Whether the newcomer is to be written. In a full room, some address must hold twice what the newcomer's would,
    /// or its own must hold a row of twice its size. So it is never itself the next to give way.
    pub fn admits(&self, newcomer: &Footprint) -> bool {
        let own_share = self.share(newcomer.network) + newcomer.bytes;
        let largest_share = self.by_share.last().map_or(0, |(share, _)| *share);
        let own_largest_row = self.largest_row(newcomer.network).map_or(0, |row| row.bytes);
        !self.is_full() || largest_share >= 2 * own_share || own_largest_row >= 2 * newcomer.bytes
    }

    /// Counts a row, unless it is counted already.
    pub fn add(&mut self, row: Footprint) {
        if self.rows.insert(row) {
            self.used += row.bytes;
            self.set_share(row.network, self.share(row.network) + row.bytes);
        }
    }

    /// Takes out the rows that give way, and returns them.
    pub fn trim(&mut self) -> Vec<Footprint> {
        let mut displaced = Vec::new();
        while let Some(row) = self.next_to_give_way().filter(|row| self.used - row.bytes >= self.size) {
            self.remove(row);
            displaced.push(row);
        }
        displaced
    }

    /// If the room is full, takes out the rows that arrived before the cutoff, and returns them.
    pub fn clear_before(&mut self, cutoff: Timestamp) -> Vec<Footprint> {
        if !self.is_full() {
            return Vec::new();
        }
        let first_to_stay = Id::first_at(cutoff);
        let expired: Vec<_> = self.rows.iter().copied().filter(|row| row.id < first_to_stay).collect();
        expired.iter().for_each(|row| self.remove(*row));
        expired
    }

    fn is_full(&self) -> bool {
        self.used >= self.size
    }

    fn next_to_give_way(&self) -> Option<Footprint> {
        self.largest_row(self.by_share.last()?.1)
    }

    fn largest_row(&self, network: Network) -> Option<Footprint> {
        let beyond = Footprint { network, bytes: u64::MAX, id: Id::first_at(Timestamp::default()) };
        self.rows.range(..beyond).next_back().copied().filter(|row| row.network == network)
    }

    fn remove(&mut self, row: Footprint) {
        self.rows.remove(&row);
        self.used -= row.bytes;
        self.set_share(row.network, self.share(row.network) - row.bytes);
    }

    fn share(&self, network: Network) -> u64 {
        self.shares.get(&network).copied().unwrap_or(0)
    }

    fn set_share(&mut self, network: Network, share: u64) {
        if let Some(before) = self.shares.remove(&network) {
            self.by_share.remove(&(before, network));
        }
        if share > 0 {
            self.shares.insert(network, share);
            self.by_share.insert((share, network));
        }
    }
}
