//! What an attached file says and does.
