//! The `lopper` binary: the browser's native-messaging host, and the clients that drive it.

pub mod agent;
pub mod browser;
pub mod bundle;
pub mod cli;
pub mod client;
pub mod guard;
pub mod host;
pub mod install;
pub mod mcp;
pub mod model;
pub mod output;
pub mod popup;
pub mod rank;
pub mod read;
pub mod recipe;
pub mod store;
pub mod trace;
pub mod view;
pub mod wire;

use lopper_protocol::command::{Exit, Failure};

/// Returns a [`lopper_protocol::command::Failure`] with this exit status. Any other error exits 1.
#[macro_export]
macro_rules! fail {
    ($exit:ident, $($message:tt)*) => {
        return Err(lopper_protocol::command::Failure::new(
            lopper_protocol::command::Exit::$exit,
            format!($($message)*),
        )
        .into())
    };
}

/// An error as its one line and its exit status.
pub fn failure(error: &anyhow::Error) -> Failure {
    let exit = error.downcast_ref::<Failure>().map_or(Exit::Failed, |failure| failure.exit);
    Failure::new(exit, format!("{error:#}"))
}
