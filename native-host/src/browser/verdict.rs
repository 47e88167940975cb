//! From what was seen after an action to its verdict.

use super::frames::Frames;
use super::settle::Watch;
use crate::guard::site::Site;
use crate::host::Session;
use crate::view::{changes, notation};
use lopper_protocol::content::{Notice, Postcondition, Verified};
use lopper_protocol::page::{Key, Node, Page};
use lopper_protocol::redact;
use lopper_protocol::report::{Outcome, Verdict};

/// What the frames of a tab have to say of an action.
#[derive(Default)]
pub struct Evidence {
    /// Why the action was not performed, or not to its end.
    pub refusal: Option<String>,
    pub notices: Vec<Notice>,
    /// A request of the action's was still open when the wait ended.
    pub unanswered: bool,
    /// Some of the page's nodes differ because of the action.
    effect: bool,
    postconditions: Vec<Postcondition>,
    removed: Vec<Node>,
    focus: Option<Key>,
}

impl Evidence {
    pub fn note(&mut self, notices: Vec<Notice>) {
        for notice in notices {
            if !self.notices.contains(&notice) {
                self.notices.push(notice);
            }
        }
    }

    /// `elsewhere` says that there is an effect outside the page: a download, or a new address.
    fn verdict(&self, elsewhere: bool, requested: bool) -> (Verdict, Option<String>) {
        let broken = self.postconditions.iter().find_map(|postcondition| match postcondition {
            Postcondition::Broken(why) => Some(why.clone()),
            _ => None,
        });
        if let Some(why) = self.refusal.clone().or(broken) {
            return (Verdict::Failed, Some(why));
        }
        let has = |wanted: fn(&Notice) -> bool| self.notices.iter().any(wanted);
        let no_effect = |why: &str| (Verdict::NoEffect, Some(why.to_owned()));
        let undone = self.notices.iter().find_map(|notice| match notice {
            Notice::Undone { text } => Some(text),
            _ => None,
        });
        let shown = self.effect || elsewhere;
        match (self.postconditions.first(), undone) {
            _ if self.postconditions.contains(&Postcondition::Holds) => (Verdict::Ok, None),
            (Some(Postcondition::Needless(why)), _) => no_effect(why),
            _ if has(|notice| matches!(notice, Notice::Invalid { .. })) => {
                (Verdict::Failed, Some("the form was not sent, since a field is not valid".into()))
            }
            _ if has(|notice| *notice == Notice::FileChooser) => {
                no_effect("the page asks for a file; give it one with upload on this ref")
            }
            _ if shown => (Verdict::Ok, None),
            _ if has(|notice| matches!(notice, Notice::Dialog { kind, .. } if kind == "print")) => {
                no_effect("the page wants to print, which is left to the user")
            }
            _ if has(
                |notice| matches!(notice, Notice::Dialog { kind, accepted: false, .. } if kind != "alert"),
            ) =>
            {
                no_effect("the page asked, and was told no; to agree, repeat with --accept")
            }
            _ if has(is_effect) => (Verdict::Ok, None),
            _ if has(|notice| *notice == Notice::Unexplained) => no_effect(
                "the page changed, but seemingly by itself; look before repeating the action",
            ),
            (_, Some(Some(text))) => no_effect(&format!(
                "the page showed {:?} for a moment, and is as it was",
                notation::escape(text)
            )),
            _ if self.unanswered => {
                no_effect("the page sent a request, which has had no answer yet")
            }
            _ if requested => no_effect("the page sent a request, but shows no change"),
            (_, Some(None)) => no_effect("the page stirred, and is as it was"),
            _ => no_effect("nothing changed on the page"),
        }
    }

    pub fn take_in(&mut self, verified: &mut Verified) {
        for notice in &verified.notices {
            if let &Notice::Focused { element } = notice {
                self.focus = Some(Key { document: verified.seen.document, element });
            }
        }
        self.note(std::mem::take(&mut verified.notices));
        self.effect |= verified.effect;
        self.postconditions.extend(verified.postcondition.take());
        self.removed.append(&mut verified.removed);
    }
}

pub fn judge(
    session: &Session,
    frames: &Frames,
    page: &Page,
    evidence: &Evidence,
    watch: &Watch,
) -> Outcome {
    let mut lines = notes(session, evidence, Some(page));
    let mut elsewhere = downloads(watch, Some(&frames.top().site));
    // A link to `#` is the commonest of dead links.
    let bare = |url: &str| url.trim_end_matches('#').to_owned();
    if watch.moved && bare(&page.url) != bare(&redact::url(&frames.top().frame.url)) {
        // A player or a map keeps writing its place into the query.
        let path = |url: &str| url.split('?').next().map(str::to_owned);
        let drifts = path(&page.url) == path(&redact::url(&frames.top().frame.url))
            && session.host.browser.log(frames.tab, |log| log.moves > 1);
        let idle = (page.url.ends_with('#') || drifts) && !evidence.effect;
        elsewhere.extend((!idle).then(|| format!("address {}", page.url)));
    }
    let (verdict, reason) = evidence.verdict(!elsewhere.is_empty(), watch.requests > 0);
    lines.append(&mut elsewhere);
    lines.extend(
        Some(changes::diff(session, page, &evidence.removed)).filter(|diff| !diff.is_empty()),
    );
    let reason = match verdict {
        Verdict::NoEffect if watch.is_aborted() => Some(
            "no page came; if this is a download, the browser may be asking whether to allow it"
                .into(),
        ),
        _ => reason,
    };
    // These are worth knowing, and are no effect.
    lines.extend(watch.refused.map(|status| format!("a request was answered {status}")));
    lines.extend(evidence.unanswered.then(|| "the page is still waiting for a request".to_owned()));
    Outcome {
        verdict,
        reason,
        changes: lines.join("\n"),
        url: page.url.clone(),
        tab: Some(frames.tab),
    }
}

/// A line for each effect that is not a node of the page.
pub fn notes(session: &Session, evidence: &Evidence, page: Option<&Page>) -> Vec<String> {
    let note = |notice: &Notice| {
        Some(match notice {
            Notice::Dialog { kind, .. } if kind == "print" => return None,
            Notice::Dialog { kind, text, accepted } => {
                let answer = if kind == "alert" {
                    "closed"
                } else if *accepted {
                    "accepted"
                } else {
                    "declined"
                };
                let kind = ["alert", "confirm"]
                    .into_iter()
                    .find(|known| known == kind)
                    .unwrap_or("prompt");
                format!("{kind} {:?} {answer}", notation::escape(text))
            }
            Notice::Invalid { field, message } => {
                format!("invalid {}: {}", notation::escape(field), notation::escape(message))
            }
            Notice::Focused { .. } => {
                match page?.controls().find(|(_, node)| Some(node.key()) == evidence.focus) {
                    Some((_, node)) => {
                        format!("focus {} {}", session.ref_of(node), notation::control(node))
                    }
                    None => "focus moved".to_owned(),
                }
            }
            Notice::Scrolled => page.map(|_| "scrolled")?.to_owned(),
            Notice::Reordered => page.map(|_| "reordered")?.to_owned(),
            Notice::Restyled => page.map(|_| "only the appearance changed")?.to_owned(),
            _ => return None,
        })
    };
    let mut lines: Vec<String> = evidence.notices.iter().filter_map(note).collect();
    lines.dedup();
    lines
}

/// The browser does not say which tab a download is from, so one from another site is left out.
pub fn downloads(watch: &Watch, site: Option<&Site>) -> Vec<String> {
    let ours = |referrer: &str| {
        watch.error.is_some()
            || site.is_none()
            || Site::of(referrer).is_none_or(|from| Some(&from) == site)
    };
    let started = watch.downloads.values().filter(|(_, _, referrer)| ours(referrer));
    let state = |state: &str| match state {
        "complete" => "",
        "in_progress" => " (under way)",
        _ => " (interrupted)",
    };
    started
        .map(|(path, how, _)| format!("download {}{}", redact::one_line(path), state(how)))
        .collect()
}

fn is_effect(notice: &Notice) -> bool {
    use Notice::*;
    matches!(notice, Dialog { .. } | Focused { .. } | Scrolled | Reordered | Restyled)
}
