//! Gets the extension into a browser and the host registered with it.

pub mod browsers;
pub mod extension;
pub mod launch;
pub mod manifest;
mod profile;
mod register;
