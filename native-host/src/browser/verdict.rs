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
    postconditions: Vec<Postcondition>,
    removed: Vec<Node>,
    focus: Option<Key>,
}

impl Evidence {
    pub fn take_in(&mut self, verified: &mut Verified) {
        for notice in &verified.notices {
            if let &Notice::Focused { element } = notice {
                self.focus = Some(Key { document: verified.seen.document, element });
            }
        }
        self.notices.append(&mut verified.notices);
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
    lines.extend(downloads(watch, Some(&frames.top().site)));
    if watch.moved && page.url != redact::url(&frames.top().frame.url) {
        lines.push(format!("address {}", page.url));
    }
    lines.extend(
        Some(changes::diff(session, page, &evidence.removed)).filter(|diff| !diff.is_empty()),
    );

    let broken = evidence.postconditions.iter().find_map(|postcondition| match postcondition {
        Postcondition::Broken(why) => Some(why.clone()),
        _ => None,
    });
    let invalid = evidence.notices.iter().any(|notice| matches!(notice, Notice::Invalid { .. }));
    let declined = evidence
        .notices
        .iter()
        .any(|notice| matches!(notice, Notice::Dialog { accepted: false, .. }));
    let (verdict, reason) =
        match (evidence.refusal.clone().or(broken), evidence.postconditions.first()) {
            (Some(why), _) => (Verdict::Failed, Some(why)),
            _ if evidence.postconditions.contains(&Postcondition::Holds) => (Verdict::Ok, None),
            (_, Some(Postcondition::Needless(why))) => (Verdict::NoEffect, Some(why.clone())),
            _ if invalid => {
                (Verdict::Failed, Some("the form was not sent, since a field is not valid".into()))
            }
            _ if declined && lines.len() == 1 => (
                Verdict::NoEffect,
                Some("the page asked, and was told no; to agree, repeat with --accept".into()),
            ),
            _ if !lines.is_empty() => (Verdict::Ok, None),
            _ => (Verdict::NoEffect, Some(why_nothing(evidence, watch))),
        };
    // These are worth knowing, and are no effect.
    lines.extend(watch.refused.map(|status| format!("a request was answered {status}")));
    lines.extend(
        (watch.pending() > 0).then(|| "the page is still waiting for a request".to_owned()),
    );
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
            Notice::Open { .. } | Notice::Undone => return None,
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

fn why_nothing(evidence: &Evidence, watch: &Watch) -> String {
    match () {
        () if evidence.notices.contains(&Notice::Undone) => {
            "the page stirred, and is as it was".into()
        }
        () if watch.requests > 0 => "the page sent a request, but shows no change".into(),
        () => "nothing changed on the page".into(),
    }
}
