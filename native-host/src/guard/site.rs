//! Sites and addresses, read as people type them.

use crate::fail;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

/// A host name in lower case and Punycode, without `www.`, on any port and scheme.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Site(String);

impl Site {
    /// The site of a web address; none for `file:`, `data:`, browser pages and the like.
    pub fn of(url: &str) -> Option<Self> {
        let url = Url::parse(url.strip_prefix("blob:").unwrap_or(url)).ok()?;
        let host = url.host_str().filter(|_| matches!(url.scheme(), "http" | "https"))?;
        let host = host.trim_end_matches('.');
        let bare = host.strip_prefix("www.").filter(|rest| rest.contains('.'));
        Some(Self(bare.unwrap_or(host).to_owned()))
    }

    pub fn is_subdomain_of(&self, other: &Self) -> bool {
        let named = matches!(Host::parse(&self.0), Ok(Host::Domain(_)));
        named && self.0.strip_suffix(&other.0).is_some_and(|rest| rest.ends_with('.'))
    }
}

/// A web address from what was typed. Without a scheme it is `https`, or `http` on this machine
/// and for an IP address.
pub fn address(typed: &str) -> Result<Url> {
    let typed = typed.trim();
    let is_port = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    let parsed = match Url::parse(typed) {
        Ok(url) if !typed.split_once(':').is_some_and(|(_, rest)| is_port(rest)) => Ok(url),
        _ if typed.contains("://") && !typed.split("://").next().unwrap_or("").contains('/') => {
            Url::parse(typed)
        }
        _ => Url::parse(&format!("http://{typed}")).and_then(|plain| match plain.host() {
            Some(Host::Domain(name)) if name.rsplit('.').next() != Some("localhost") => {
                Url::parse(&format!("https://{typed}"))
            }
            _ => Ok(plain),
        }),
    };
    match parsed {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Ok(url) => fail!(Failed, "{}: addresses are off limits; use http or https", url.scheme()),
        Err(cause) => {
            fail!(Usage, "{typed:?} is not an address ({cause}); write it as example.com")
        }
    }
}

impl std::str::FromStr for Site {
    type Err = anyhow::Error;

    fn from_str(typed: &str) -> Result<Self> {
        match Self::of(address(typed)?.as_str()) {
            Some(site) if !site.0.contains('*') && !site.0.starts_with('.') => Ok(site),
            _ => fail!(
                Usage,
                "{typed:?} is not a site; write example.com, with --subdomains for those below it"
            ),
        }
    }
}

impl TryFrom<String> for Site {
    type Error = anyhow::Error;

    fn try_from(typed: String) -> Result<Self> {
        typed.parse()
    }
}

impl std::fmt::Display for Site {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sites_read_as_people_type_them() {
        for (typed, site) in [
            ("Example.COM", "example.com"),
            (" https://www.example.com/a?b ", "example.com"),
            ("example.com.:8443", "example.com"),
            ("http://127.0.0.1:80", "127.0.0.1"),
            ("localhost:3000", "localhost"),
            ("[::1]:3000", "[::1]"),
            ("Пример.рф", "xn--e1afmkfd.xn--p1ai"),
            ("https://bank.example@evil.example/", "evil.example"),
        ] {
            assert_eq!(typed.parse::<Site>().unwrap().to_string(), site);
        }
        for typed in [
            "",
            "javascript:alert(1)",
            "data:text/html,x",
            "file:///etc",
            "chrome://flags",
            "about:config",
            "*.example.com",
        ] {
            assert!(typed.parse::<Site>().is_err(), "{typed}");
        }
    }

    #[test]
    fn an_address_without_a_scheme_is_secure_unless_it_is_local() {
        for (typed, url) in [
            ("example.com/a?next=http://b", "https://example.com/a?next=http://b"),
            ("localhost:3000/x", "http://localhost:3000/x"),
            ("127.0.0.1:8000", "http://127.0.0.1:8000/"),
        ] {
            assert_eq!(address(typed).unwrap().as_str(), url);
        }
    }

    #[test]
    fn a_subdomain_ends_at_a_dot() {
        let site = |typed: &str| typed.parse::<Site>().unwrap();
        assert!(site("mail.example.com").is_subdomain_of(&site("example.com")));
        assert!(!site("badexample.com").is_subdomain_of(&site("example.com")));
    }
}
