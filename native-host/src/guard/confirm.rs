//! A risky step that a model chose waits for the user.

use super::risk::{self, Risk};
use super::site::{self, Site};
use crate::browser::Chooser;
use crate::fail;
use crate::host::{Session, locked};
use crate::view::notation;
use anyhow::Result;
use lopper_protocol::action::Action;
use lopper_protocol::command::{Answer, Interface, QuestionKind};
use lopper_protocol::content::Look;
use lopper_protocol::outline::{Outline, shorten};
use lopper_protocol::page::{Page, State};
use lopper_protocol::redact;
use regex::Regex;
use std::sync::LazyLock;

/// A countdown beside the button would otherwise void every answer.
static CLOCK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d+(:\d\d)+").expect("the pattern is valid"));

/// A risky step as the user is shown it.
#[derive(PartialEq)]
struct Proposal {
    risk: Risk,
    site: Site,
    shown: String,
    /// What is around the element, which must not change between asking and acting.
    setting: Vec<String>,
}

impl Session {
    /// Whether steps are confirmed even when they come as commands.
    pub fn confirms_every_chooser(&self) -> bool {
        self.caller.interface == Interface::Mcp
            || (self.settings.confirm_cli && self.caller.interface == Interface::Cli)
    }

    pub async fn confirm(&self, action: &Action, chooser: Chooser) -> Result<()> {
        if chooser == Chooser::User && !self.confirms_every_chooser() {
            return Ok(());
        }
        // An agent with a shell could type `--yes` as easily as the command.
        let guarded_shell = self.settings.confirm_cli && self.caller.interface == Interface::Cli;
        let mut approved = None;
        while let Some(proposal) = self.propose(action).await? {
            let Proposal { risk, site, shown, .. } = &proposal;
            if (self.caller.yes && !guarded_shell)
                || approved.as_ref() == Some(&proposal)
                || self.memory.has_approved(site, Some(*risk))
            {
                break;
            }
            let again = if approved.is_some() { "The page changed. " } else { "" };
            let title = format!("{again}Let Lopper {} on {site}?", risk.verb());
            match self.ask(QuestionKind::Confirm, title, shown.clone()).await {
                Some(Answer::Once) => {}
                Some(Answer::Always) => self.memory.approve(site.clone(), Some(*risk)),
                Some(_) => fail!(
                    NeedsUser,
                    "the user did not agree to a step that may {}, so it was not taken",
                    risk.verb()
                ),
                None => {
                    let step = self.mask(shown.lines().next().unwrap_or_default());
                    fail!(
                        NeedsUser,
                        "a step that may {} needs the user's consent, and there is nobody to ask ({step}); run it at a terminal{}",
                        risk.verb(),
                        if guarded_shell { "" } else { ", or give --yes" }
                    );
                }
            }
            approved = Some(proposal);
        }
        Ok(())
    }

    async fn propose(&self, action: &Action) -> Result<Option<Proposal>> {
        let carried = |text: &str, to: &Site| {
            locked(&self.memory.read).source(text, to, self.goal.as_deref().unwrap_or_default())
        };
        if let Action::Open { url } | Action::NewTab { url, .. } = action {
            let (address, site) = (site::address(url)?, url.parse()?);
            let decoded =
                url::form_urlencoded::parse(address[url::Position::AfterPort..].as_bytes());
            let text = decoded.map(|(key, value)| format!("{key} {value} ")).collect::<String>();
            let shown =
                |from| format!("open {}\nwith text from {from}", redact::url(address.as_str()));
            return Ok(carried(&text, &site).map(|from| Proposal {
                risk: Risk::Carries,
                shown: shown(from),
                site,
                setting: Vec::new(),
            }));
        }
        let by_focus =
            matches!(action, Action::Press { r#ref: None, .. } | Action::Type { r#ref: None, .. });
        if matches!(action, Action::Scroll { .. } | Action::Hover { .. })
            || (action.refs().is_empty() && !by_focus)
        {
            return Ok(None);
        }
        let keys: Vec<_> = action
            .refs()
            .into_iter()
            .map(|r#ref| locked(&self.host.browser.refs).find(r#ref).map(|found| found.0))
            .collect();
        let find = |page: &Page| -> Vec<Option<usize>> {
            let focused =
                page.controls().find(|(_, node)| node.has(State::Focused)).map(|(at, _)| at);
            let named = keys.iter().map(|key| {
                page.controls().find(|(_, node)| Some(node.key()) == *key).map(|(at, _)| at)
            });
            if by_focus { vec![focused] } else { named.collect() }
        };
        let mut page = self.look(Look::default()).await?;
        if page.partial && find(&page).contains(&None) {
            page = self.look(Look { whole: true, ..Look::default() }).await?;
        }
        let Some(site) = Site::of(&page.url) else { return Ok(None) };
        let targets = find(&page);
        let mut typed = action.clone();
        let texts = typed.texts_mut();
        for (text, target) in texts.iter().zip(&targets) {
            if target.is_some_and(|at| page.nodes[at].has(State::Secret)) {
                self.note_secret(text);
            }
        }
        let from = texts.iter().find_map(|text| carried(text, &site));
        let target = targets.first().copied().flatten();
        self.refuse_checks(&page, target.map(|at| &page.nodes[at]))?;
        let accepts =
            self.caller.accept.as_ref().map(|_| Risk::Deletes).filter(|_| target.is_some());
        let risk = from
            .as_ref()
            .map(|_| Risk::Carries)
            .or_else(|| risk::assess(action, &page, target.map(|at| &page.nodes[at])))
            .or(accepts);
        Ok(risk.map(|risk| {
            let outline = Outline::new(&page);
            let element = target.map(|at| {
                let context = outline
                    .title(at)
                    .map(|title| format!(" ({})", shorten(&page.nodes[title].name, 60)));
                format!(": {}{}", notation::control(&page.nodes[at]), context.unwrap_or_default())
            });
            let mut shown = format!(
                "{action}{}\non {:?}, {}",
                element.unwrap_or_default(),
                page.title,
                page.url
            );
            shown.extend(from.map(|from| format!("\nwith text from {from}")));
            let company = target.into_iter().flat_map(|at| {
                risk::company(&page, &page.nodes[at])
                    .chain(outline.surroundings(at).map(|near| &page.nodes[near]))
            });
            Proposal {
                risk,
                site,
                shown,
                setting: company
                    .map(|node| CLOCK.replace_all(&notation::control(node), "").into_owned())
                    .collect(),
            }
        }))
    }
}
