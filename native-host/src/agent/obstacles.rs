//! What stands between a goal and its page: cookie banners, stray dialogs and logins.

use super::commit::has_word;
use super::scene::Scene;
use crate::rank::words::means;
use lopper_protocol::page::{BlockKind, Page};
use lopper_protocol::trace::{Choice, Purpose};

const COOKIES: &str = "cookie cookies consent куки";
const DECLINING: &str = "reject decline deny refuse necessary essential required disagree \
    отклонить отказаться необходимые";
const LEAVING: &str = "no later skip нет позже пропустить";
/// A banner's text and its buttons lie within this many nodes.
const BANNER_NODES: usize = 25;
/// A page with more controls than this has more to it than its login.
const WALL_CONTROLS: usize = 25;

/// Declines a cookie banner. It is only ever acknowledged if it offers no choice and blocks the page.
pub fn cookie_banner(scene: &Scene) -> Option<Choice> {
    if scene.parts.iter().any(|part| has_word(&part.text, COOKIES)) {
        return None;
    }
    let mentions = |at: &usize| {
        let node = &scene.nodes[*at];
        let lower = node.name.to_lowercase();
        node.role.is_text() && (lower.contains("cookie") || lower.contains("куки"))
    };
    (0..scene.nodes.len()).filter(mentions).find_map(|text| {
        let blocks =
            scene.page().ancestors(scene.nodes[text].block).map(|it| scene.outline.range(it));
        blocks.take_while(|range| range.len() <= BANNER_NODES).find_map(|range| {
            let named = |wanted: &dyn Fn(&str) -> bool| {
                range.clone().find(|&at| {
                    is_untried(scene, at)
                        && scene.nodes[at].name.len() < 60
                        && wanted(&scene.nodes[at].name)
                })
            };
            let accepts =
                named(&|name| has_word(name, "accept agree allow принять согласен разрешить"));
            let declines = named(&|name| has_word(name, DECLINING))
                .filter(|_| accepts.is_some() || scene.page().blocked > 0);
            let closes = || {
                named(&|name| {
                    means(name, "close") || (accepts.is_none() && has_word(name, "ok got понятно"))
                })
            };
            Some(scene.click(
                declines.or_else(|| closes().filter(|_| scene.page().blocked > 0))?,
                Purpose::Dismiss,
            ))
        })
    })
}

/// Leaves a dialog that has nothing for the goal.
pub fn dialog(scene: &Scene) -> Option<Choice> {
    let disabled = scene.nodes.iter().any(|node| node.has(lopper_protocol::page::State::Disabled));
    let leaves = |&at: &usize| {
        let name = &scene.nodes[at].name;
        let in_the_way = scene.page().blocked > 0
            || scene.within(at, BlockKind::Dialog).is_some()
            || (disabled
                && scene
                    .history
                    .last()
                    .is_some_and(|it| it.added.contains(&scene.nodes[at].element)));
        in_the_way
            && is_untried(scene, at)
            && (means(name, "close cancel") || has_word(name, LEAVING) || has_word(name, "not"))
    };
    (0..scene.nodes.len()).find(leaves).map(|at| scene.click(at, Purpose::Dismiss))
}

/// The page is a login, and the goal neither speaks of it nor has a password for it.
pub fn is_login_wall(scene: &Scene) -> bool {
    let addressed = scene
        .parts
        .iter()
        .any(|it| means(&it.text, "password register") || it.text.contains("{{secret:"));
    !addressed && is_login(scene.page())
}

pub fn is_login(page: &Page) -> bool {
    let passwords = page.nodes.iter().filter(|it| it.input.as_deref() == Some("password")).count();
    let says = means(&page.title, "login")
        || page.nodes.iter().any(|it| it.name.len() < 60 && means(&it.name, "login"));
    passwords == 1 && says && page.controls().count() <= WALL_CONTROLS
}

fn is_untried(scene: &Scene, at: usize) -> bool {
    let node = &scene.nodes[at];
    scene.is_open(at) && !scene.history.iter().any(|past| past.key == (node.document, node.element))
}
