//! Gets the extension into a browser and the host registered with it.

pub mod browsers;
mod confinement;
pub mod doctor;
pub mod extension;
pub mod launch;
pub mod manifest;
pub mod processor;
mod profile;
mod register;
pub mod setup;
pub mod upgrade;
