//! How messages travel: framed JSON, on the browser's pipe and on the clients' socket.

pub mod framing;
pub mod socket;
