//! The `lopper` binary: the browser's native-messaging host, and the clients that drive it.

pub mod bundle;
pub mod client;
pub mod guard;
pub mod install;
pub mod recipe;
pub mod store;
pub mod wire;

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
