//! Lets the model find an element that was renamed. What is done to it stays the recipe's.

use crate::agent::{self, Template};
use crate::host::Session;
use anyhow::{Context, Result};
use lopper_protocol::action::Action;
use lopper_protocol::content::Look;
use lopper_protocol::page::{Node, State};
use lopper_protocol::recipe::Target;
use lopper_protocol::report::StepReport;
use lopper_protocol::trace::{Choice, Options, Purpose};

pub async fn stand_in(
    session: &Session,
    action: &Action,
    target: &Target,
    report: &mut StepReport,
) -> Result<Node> {
    // The model is told no text that is to be typed, since that may be a secret.
    let verb = match action {
        Action::Fill { .. } | Action::Type { .. } if target.role.is_field() => "Type \"x\" into",
        Action::Check { .. } => "Check",
        Action::Uncheck { .. } => "Uncheck",
        _ => "Click",
    };
    let place: String = target.beside.iter().map(|text| format!(" for {text}")).collect();
    let goal = format!("{verb} {}{place}", target.name);
    let page = session.look(Look { whole: true, ..Look::default() }).await?;
    let template = &Template::load(&session.home)?;
    let options = Options { single: true, ..Options::default() };
    let step = agent::Replay { page: &page, goal: &goal, history: Vec::new(), template, options };
    let decision = tokio::task::block_in_place(|| {
        let model = session.caller.model.as_deref();
        agent::replay(&session.host, &session.settings, model, session.stop.clone(), step)
    })?;
    for call in &decision.calls {
        report.prompt_tokens += call.prompt_tokens;
        report.evaluated_tokens += call.evaluated_tokens;
    }
    let is_detour = matches!(&decision.choice, Choice::Act { aim, .. }
        if matches!(aim.purpose, Purpose::Explore | Purpose::Dismiss));
    let types_a_secret = action.clone().texts_mut().iter().any(|text| text.contains("{{secret:"));
    let outline = lopper_protocol::outline::Outline::new(&page);
    let fits = |&at: &usize| {
        target.could_have_become(&outline, at)
            && (!types_a_secret || page.nodes[at].has(State::Secret))
    };
    let chosen = decision.choice.node().filter(|_| !is_detour).filter(fits);
    let chosen = chosen.context("the element is gone, and the model found none in its place")?;
    Ok(page.nodes[chosen].clone())
}
