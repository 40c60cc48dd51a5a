//! The admin API's routes for operators.
