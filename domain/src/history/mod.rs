//! Questions that operators ask of receipts and events.
