//! A queue in which sources take turns, so that a busy one delays no other.

use std::collections::{BTreeMap, VecDeque};

/// Each source's items stay in their order.
pub(super) struct FairQueue<T> {
    /// No queue here is empty.
    queues: BTreeMap<String, VecDeque<T>>,
    /// The keys of `queues`, the next to be served first.
    turns: VecDeque<String>,
    len: usize,
}

impl<T> FairQueue<T> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn push(&mut self, item: T, source: impl Fn(&T) -> &str) {
        self.len += 1;
        if let Some(queue) = self.queues.get_mut(source(&item)) {
            return queue.push_back(item);
        }
        self.turns.push_back(source(&item).into());
        self.queues.insert(source(&item).into(), VecDeque::from([item]));
    }

    /// The oldest item of the source whose turn it is.
    pub(super) fn pop(&mut self) -> Option<T> {
        let source = self.turns.pop_front()?;
        let queue = self.queues.get_mut(&source)?;
        let item = queue.pop_front();
        if queue.is_empty() {
            self.queues.remove(&source);
        } else {
            self.turns.push_back(source);
        }
        self.len -= 1;
        item
    }

    /// The newest item of the source that has the most.
    pub(super) fn shed(&mut self) -> Option<T> {
        let queue = self.queues.values_mut().max_by_key(|queue| queue.len())?;
        if queue.len() == 1 {
            let source = self.turns.pop_back()?;
            self.turns.push_front(source);
            return self.pop();
        }
        self.len -= 1;
        queue.pop_back()
    }
}

impl<T> Default for FairQueue<T> {
    fn default() -> Self {
        Self { queues: BTreeMap::new(), turns: VecDeque::new(), len: 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queue_of(items: &[&'static str]) -> FairQueue<&'static str> {
        let mut queue = FairQueue::default();
        items.iter().for_each(|item| queue.push(*item, |item| &item[..1]));
        queue
    }

    #[test]
    fn sources_take_turns_and_each_keeps_its_order() {
        let mut queue = queue_of(&["a1", "a2", "a3", "b1", "c1", "b2"]);
        assert_eq!(std::iter::from_fn(|| queue.pop()).collect::<Vec<_>>(), ["a1", "b1", "c1", "a2", "b2", "a3"]);
        assert_eq!(queue.len(), 0);
    }

    #[test]
    fn the_busiest_source_gives_way_with_its_newest() {
        let mut queue = queue_of(&["a1", "a2", "a3", "b1"]);
        assert_eq!(std::iter::from_fn(|| queue.shed()).collect::<Vec<_>>(), ["a3", "a2", "b1", "a1"]);
        assert_eq!(queue.len(), 0);
    }
}
