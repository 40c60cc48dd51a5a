//! A queue in which sources take turns, so that a busy one delays no other.

use std::collections::{BTreeMap, VecDeque};

/// Each source's items stay in their order. An item takes one place or more.
pub(super) struct FairQueue<T> {
    /// No queue here is empty.
    queues: BTreeMap<String, Queue<T>>,
    /// The keys of `queues`, the next to be served first.
    turns: VecDeque<String>,
    len: usize,
    places: usize,
}

/// Each with its number of places.
type Items<T> = VecDeque<(T, usize)>;

struct Queue<T> {
    items: Items<T>,
    places: usize,
}

impl<T> FairQueue<T> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn places(&self) -> usize {
        self.places
    }

    pub(super) fn push(&mut self, item: T, places: usize, source: impl Fn(&T) -> &str) {
        self.len += 1;
        self.places += places;
        if let Some(queue) = self.queues.get_mut(source(&item)) {
            queue.places += places;
            return queue.items.push_back((item, places));
        }
        self.turns.push_back(source(&item).into());
        self.queues.insert(source(&item).into(), Queue { items: VecDeque::from([(item, places)]), places });
    }

    /// The oldest item of the source whose turn it is.
    pub(super) fn pop(&mut self) -> Option<T> {
        let source = self.turns.pop_front()?;
        let item = self.remove(&source, VecDeque::pop_front);
        if self.queues.contains_key(&source) {
            self.turns.push_back(source);
        }
        item
    }

    /// The newest item of the source that takes the most places. Of equals, the one whose turn is last gives way.
    pub(super) fn shed(&mut self) -> Option<T> {
        let places = |turn: &usize| self.queues.get(&self.turns[*turn]).map(|queue| queue.places);
        let turn = (0..self.turns.len()).max_by_key(places)?;
        let source = self.turns[turn].clone();
        let item = self.remove(&source, VecDeque::pop_back);
        if !self.queues.contains_key(&source) {
            self.turns.remove(turn);
        }
        item
    }

    fn remove(&mut self, source: &str, end: fn(&mut Items<T>) -> Option<(T, usize)>) -> Option<T> {
        let queue = self.queues.get_mut(source)?;
        let (item, places) = end(&mut queue.items)?;
        queue.places -= places;
        if queue.items.is_empty() {
            self.queues.remove(source);
        }
        self.len -= 1;
        self.places -= places;
        Some(item)
    }
}

impl<T> Default for FairQueue<T> {
    fn default() -> Self {
        Self { queues: BTreeMap::new(), turns: VecDeque::new(), len: 0, places: 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queue_of(items: &[&'static str]) -> FairQueue<&'static str> {
        let mut queue = FairQueue::default();
        items.iter().for_each(|item| queue.push(*item, 1, |item| &item[..1]));
        queue
    }

    #[test]
    fn sources_take_turns_and_each_keeps_its_order() {
        let mut queue = queue_of(&["a1", "a2", "a3", "b1", "c1", "b2"]);
        assert_eq!(std::iter::from_fn(|| queue.pop()).collect::<Vec<_>>(), ["a1", "b1", "c1", "a2", "b2", "a3"]);
        assert_eq!(queue.len(), 0);
    }

    #[test]
    fn one_large_item_gives_way_before_many_small_ones() {
        let mut queue = queue_of(&["a1", "a2"]);
        queue.push("b1", 3, |item| &item[..1]);
        queue.push("c1", 1, |item| &item[..1]);
        assert_eq!((queue.places(), queue.shed(), queue.places()), (6, Some("b1"), 3));
        assert_eq!(std::iter::from_fn(|| queue.pop()).collect::<Vec<_>>(), ["a1", "c1", "a2"]);
    }

    #[test]
    fn the_busiest_source_gives_way_with_its_newest() {
        let mut queue = queue_of(&["a1", "a2", "a3", "b1"]);
        assert_eq!(std::iter::from_fn(|| queue.shed()).collect::<Vec<_>>(), ["a3", "a2", "b1", "a1"]);
        assert_eq!(queue.len(), 0);
    }
}
