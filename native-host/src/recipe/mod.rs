//! Recipes: actions saved as a readable file, and replayed without a model.

mod file;
mod heal;
mod parameters;
mod record;
mod replay;
mod tape;

pub use file::Recipe;
pub use record::Recorder;
pub use replay::replay;
pub use tape::from_trace;

use file::MOST_STEPS;
use lopper_protocol::action::Action;
use parameters::name_for;

/// Whether the action asks for a state, so that finding it there already is no failure.
fn sets_a_state(action: &Action) -> bool {
    use Action::*;
    matches!(
        action,
        Fill { .. } | Select { .. } | Check { .. } | Uncheck { .. } | Scroll { .. } | Hover { .. }
    )
}
