//! Recipes: actions saved as a readable file, and replayed without a model.

mod file;
mod parameters;

pub use file::{MOST_STEPS, Recipe};
pub use parameters::name_for;
