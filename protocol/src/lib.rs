//! What the content script, the extension, the host and its clients say to each other.
//! Plain data and plain functions: nothing here does I/O.

pub mod action;
pub mod command;
pub mod content;
pub mod extension;
pub mod outline;
pub mod page;
pub mod popup;
pub mod recipe;
pub mod redact;
pub mod report;
pub mod trace;

/// The version that the host, the extension and the clients must share.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
