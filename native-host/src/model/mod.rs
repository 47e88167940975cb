//! The language model: finding and fetching its file, and running it in this process.

mod constraint;
mod download;
mod engine;
mod file;
mod lease;
mod presets;
mod prompt;
mod worker;

pub use constraint::Constraint;
pub use download::{cached, download};
pub use file::{ModelFile, check};
pub use presets::{PRESETS, Preset, fetch, preset};
pub use prompt::{Branch, Prompt, Speaker, Usage, Written};
pub use worker::{Model, Models};
