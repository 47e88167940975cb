//! Nothing is read or done on a site that the user has not allowed.

use super::site::Site;
use super::sites::{Right, Sites};
use crate::fail;
use crate::host::Session;
use anyhow::Result;
use lopper_protocol::action::TabId;
use lopper_protocol::command::{Answer, QuestionKind};

impl Session {
    /// Says whether something is allowed on a site as things stand, without asking.
    pub fn allowed(&self) -> Result<impl Fn(&Site, Right) -> bool + '_> {
        let sites = Sites::load(&self.home)?;
        Ok(move |site: &Site, needed: Right| match sites.right(site) {
            Some(right) => right >= needed,
            None => self.memory.has_approved(site, None),
        })
    }

    /// Asks the user if need be. `tab` is where the site has been arrived at, perhaps in mid-sign-in.
    pub async fn require(
        &self,
        site: &Site,
        needed: Right,
        url: &str,
        tab: Option<TabId>,
    ) -> Result<()> {
        if self.allowed()?(site, needed) {
            return Ok(());
        }
        let sites = Sites::load(&self.home)?;
        match sites.right(site) {
            Some(Right::Read) => fail!(
                NeedsUser,
                "{site} is allowed for reading only; to let Lopper act there, run: lopper allow {site}"
            ),
            Some(_) => fail!(NeedsUser, "{site} is blocked; to allow it, run: lopper allow {site}"),
            None => {}
        }
        let mut asked = vec![site.clone()];
        for other in
            tab.into_iter().flat_map(|tab| self.host.browser.hops(tab)).chain(returns_to(url))
        {
            if !asked.contains(&other) && sites.right(&other).is_none() && asked.len() < 5 {
                asked.push(other);
            }
        }
        let names = asked.iter().map(Site::to_string).collect::<Vec<_>>().join(", ");
        let detail = "Lopper could then read and act there as you.".to_owned();
        match self.ask(QuestionKind::Site, format!("Allow Lopper on {names}?"), detail).await {
            Some(Answer::Once) => self.memory.grant(asked),
            Some(Answer::Always) => asked.iter().try_for_each(|site| {
                Sites::set(&self.home, site, Some((Right::Act, false))).map(drop)
            })?,
            answer => {
                if answer == Some(Answer::Never) {
                    Sites::set(&self.home, site, Some((Right::Never, false)))?;
                }
                fail!(NeedsUser, "{site} is not allowed; to allow it, run: lopper allow {site}");
            }
        }
        Ok(())
    }
}

/// The sites that a sign-in says it will go on to.
fn returns_to(url: &str) -> Vec<Site> {
    let Ok(url) = url::Url::parse(url) else { return Vec::new() };
    let onward = ["redirect_uri", "continue", "service", "return_to", "returnurl", "wreply"];
    let pairs = url.query_pairs().filter(|(key, _)| onward.contains(&key.to_lowercase().as_str()));
    pairs.filter_map(|(_, value)| Site::of(&value)).collect()
}
