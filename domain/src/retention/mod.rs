//! How long records stay, and the ports that delete them.
