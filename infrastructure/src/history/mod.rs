//! The repositories that answer operators' questions.
