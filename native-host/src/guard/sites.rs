//! `sites.toml`: where the user lets Lopper read and act.

use super::site::Site;
use crate::store::{self, Home};
use anyhow::Result;
use serde::{Deserialize, Serialize};

const FILE: &str = "sites.toml";
const VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Right {
    /// Nothing, and the user is not asked again.
    Never,
    Read,
    #[default]
    Act,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: Site,
    #[serde(default)]
    pub allow: Right,
    #[serde(default)]
    pub subdomains: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sites {
    version: u32,
    #[serde(rename = "site")]
    pub rules: Vec<Rule>,
}

impl Sites {
    pub fn load(home: &Home) -> Result<Self> {
        store::read_toml_or_default(&home.join(FILE), VERSION)
    }

    /// Replaces the site's rule, or with `None` removes it. Says whether there was one.
    pub fn set(home: &Home, name: &Site, rule: Option<(Right, bool)>) -> Result<bool> {
        let _lock = store::lock(&home.join(FILE))?;
        let mut rules = Self::load(home)?.rules;
        let had = rules.extract_if(.., |rule| rule.name == *name).count() > 0;
        rules.extend(rule.map(|(allow, subdomains)| Rule {
            name: name.clone(),
            allow,
            subdomains,
        }));
        rules.sort_by(|one, other| one.name.cmp(&other.name));
        store::write_toml(&home.join(FILE), &Self { version: VERSION, rules })?;
        Ok(had)
    }

    /// What the closest rule allows, if any covers the site.
    pub fn right(&self, site: &Site) -> Option<Right> {
        let covers = |rule: &&Rule| {
            rule.name == *site || (rule.subdomains && site.is_subdomain_of(&rule.name))
        };
        let closest = self
            .rules
            .iter()
            .filter(covers)
            .max_by_key(|rule| (rule.name.to_string().len(), std::cmp::Reverse(rule.allow)));
        closest.map(|rule| rule.allow)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_closest_rule_decides() {
        let folder = tempfile::tempdir().unwrap();
        let (home, site) = (Home::at(folder.path()), |name: &str| name.parse::<Site>().unwrap());
        Sites::set(&home, &site("example.com"), Some((Right::Act, true))).unwrap();
        Sites::set(&home, &site("bank.example.com"), Some((Right::Never, true))).unwrap();
        Sites::set(&home, &site("news.test"), Some((Right::Read, false))).unwrap();
        let sites = Sites::load(&home).unwrap();
        let rights =
            ["www.example.com", "a.example.com", "my.bank.example.com", "news.test", "a.news.test"]
                .map(|name| sites.right(&site(name)));
        assert_eq!(
            rights,
            [Some(Right::Act), Some(Right::Act), Some(Right::Never), Some(Right::Read), None]
        );
    }

    #[test]
    fn version_1_reads_as_an_editor_saves_it() {
        let folder = tempfile::tempdir().unwrap();
        let text = "\u{feff}version = 1\r\n\r\n[[site]]\r\nname = 'https://WWW.Example.com/'\r\nallow = 'read'\r\n";
        std::fs::write(folder.path().join(FILE), text).unwrap();
        let sites = Sites::load(&Home::at(folder.path())).unwrap();
        assert_eq!(sites.right(&"example.com".parse().unwrap()), Some(Right::Read));
    }
}
