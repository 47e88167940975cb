//! From the live DOM to a pruned page, in stages: walk, tidy, overlay, identity.

pub mod control;
pub mod exposure;
pub mod identity;
mod legible;
pub mod name;
mod overlay;
pub mod role;
pub mod secrets;
pub mod sheets;
pub mod signs;
mod stand_in;
mod tidy;
mod visible;
mod walk;

use crate::act::scroll;
use crate::dom::{self, Loose};
use lopper_protocol::content::Look;
use lopper_protocol::page::{Node, Page};
use lopper_protocol::redact;
use web_sys::Element;

/// A page, and where in the DOM each of its nodes came from.
#[derive(Default)]
pub struct Sight {
    pub page: Page,
    /// One for each of the page's nodes.
    pub origins: Vec<Origin>,
    /// The elements that hold nodes, each with its parent's index. The first is the root.
    pub trail: Vec<(Element, u32)>,
}

#[derive(Debug, Clone, Default)]
pub struct Origin {
    /// The index in the trail of the element that shows the node.
    pub holder: u32,
    /// The element that a control's ref names, if that is not its holder: a label's hidden input.
    pub proxied: Option<Element>,
    /// A dialog or an overlay is in the way.
    pub blocked: bool,
    /// The text is inside a `label` of some control.
    pub labelling: bool,
    /// The name to use if no text beside the control gives one.
    pub stand_in: String,
}

pub fn look(look: Look) -> Sight {
    let mut sight = walk::walk(look);
    tidy::tidy(&mut sight.page, &mut sight.origins, look.prose);
    secrets::scrub(&mut sight.page.nodes);
    overlay::mark_blocked(&mut sight);
    identity::assign(&mut sight);
    let document = dom::document();
    sight.page.url = secrets::scrubbed(&redact::url(&document.string("URL")));
    sight.page.title = secrets::scrubbed(&name::clean(&document.string("title")));
    sight.page.hidden = document.hidden();
    sight.page.scroll = scroll::position();
    sight
}

impl Sight {
    /// The trail's indices from a node's holder up to the root.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = u32> + '_ {
        let parent = |&at: &u32| (at != 0).then(|| self.trail[at as usize].1);
        std::iter::successors(Some(self.origins[node].holder), parent)
    }

    /// The element that shows a node.
    pub fn holder(&self, node: usize) -> &Element {
        &self.trail[self.origins[node].holder as usize].0
    }

    /// The element that a control's ref names.
    pub fn element(&self, node: usize) -> &Element {
        self.origins[node].proxied.as_ref().unwrap_or_else(|| self.holder(node))
    }

    pub fn node_of(&self, element: u32) -> Option<&Node> {
        self.page.nodes.iter().find(|node| node.element == element)
    }

    /// The page without what is blocked.
    pub fn into_page(self) -> Page {
        let mut page = self.page;
        let mut origins = self.origins.iter();
        page.nodes.retain(|node| {
            let blocked = origins.next().is_some_and(|origin| origin.blocked);
            page.blocked += u32::from(blocked && node.role.is_control());
            !blocked
        });
        page
    }
}
