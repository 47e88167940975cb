//! Human checks and rate limits. Lopper hands a check to the user and touches none of it.

use crate::browser::Chooser;
use crate::fail;
use crate::host::{Session, locked};
use anyhow::Result;
use lopper_protocol::action::Action;
use lopper_protocol::command::{Progress, QuestionKind};
use lopper_protocol::content::Look;
use lopper_protocol::extension::{Order, TabState};
use lopper_protocol::page::{BlockKind, Node, Page, Role};
use regex::Regex;
use std::sync::LazyLock;
use std::time::Duration;

/// What a check's frame says in place of its content.
pub const WIDGET: &str = "a human check, for the user alone";

const WIDGET_ADDRESSES: &[&str] = &[
    "challenges.cloudflare.com",
    "/cdn-cgi/challenge-platform",
    "turnstile",
    "captcha",
    "arkoselabs",
    "arkose",
];
const MOST_THROTTLES: u32 = 4;
const LONGEST_BACK_OFF: u64 = 120;

static DEMAND: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = r"(?i)(verify|verifying|confirm|prove)( that)? you('re| are) (a )?human|(i'm|i am|you're|you are) not a (ro)?bot|i am human|are you a (robot|human)|checking (your browser|if the site connection)|^just a moment|complete the (security check|captcha)|unusual traffic from|press (&|and) hold|human verification|(я|вы) не робот|что вы человек";
    Regex::new(phrases).expect("the pattern is valid")
});

pub fn is_widget(url: &str) -> bool {
    let address = url.split('?').next().unwrap_or_default().to_lowercase();
    WIDGET_ADDRESSES.iter().any(|part| address.contains(part))
}

/// Whether the page is a check and little else, or a check has come up over it.
pub fn is_challenge(page: &Page) -> bool {
    let is_check = |node: &Node| match node.role {
        Role::Iframe => {
            node.value.as_deref() == Some(WIDGET)
                || is_widget(&node.name)
                || node.name.contains("security challenge")
        }
        _ => node.name.len() < 200 && DEMAND.is_match(&node.name.replace('’', "'")),
    };
    let in_dialog = |node: &Node| page.enclosing(node, |kind| kind == BlockKind::Dialog).is_some();
    let puzzle = |node: &Node| {
        node.role == Role::Iframe && node.on_screen && (node.bounds[3] > 280 || in_dialog(node))
    };
    let content = || page.nodes.iter().filter(|node| !is_check(node));
    let bare = || {
        let words: usize = content().map(|node| node.name.split_whitespace().count()).sum();
        words < 90
            && content().filter(|node| node.role.is_control()).count() <= 5
            && !content().any(|node| node.role.is_field())
    };
    // The badge of an invisible check asks nothing of anybody.
    let badge =
        |node: &Node| node.role == Role::Iframe && node.bounds[2] < 270 && node.bounds[3] < 70;
    let mut checks = page.nodes.iter().take(2000).filter(|node| is_check(node) && !badge(node));
    checks.clone().any(puzzle)
        || (page.nodes.len() < 40
            && (checks.next().is_some() || DEMAND.is_match(&page.title))
            && bare())
}

impl Session {
    /// Waits out a human check or a rate limit. Says whether it did, so that the page is read anew.
    pub async fn pass_checks(&self, page: &Page) -> Result<bool> {
        if is_challenge(page) {
            self.await_user("The page wants to know that you are human", |page| {
                !is_challenge(page)
            })
            .await?;
            return Ok(true);
        }
        self.back_off().await
    }

    /// Tells the user, and goes on by itself once the page shows that they are through.
    pub async fn await_user(&self, title: &str, through: impl Fn(&Page) -> bool) -> Result<()> {
        if self.host.hello.headless {
            fail!(
                NeedsUser,
                "{title}, and the browser is headless; get through it in a browser that you can see, and run this again there"
            );
        }
        let watching = async {
            loop {
                tokio::time::sleep(Duration::from_millis(500)).await;
                // Getting through may pass over sites that Lopper has no business asking about.
                if self.is_readable().await
                    && self.look(Look::default()).await.is_ok_and(|page| through(&page))
                {
                    break;
                }
            }
        };
        self.progress(Progress::Note(format!("{title}; waiting for you in the browser")));
        let detail = "Lopper touches nothing, and goes on once you are through.".to_owned();
        tokio::select! {
            () = watching => Ok(()),
            _ = self.ask(QuestionKind::HumanCheck, title.to_owned(), detail) => fail!(NeedsUser, "{title}; get through it in the browser, and run this again"),
        }
    }

    /// A model may not act on a check.
    pub(super) fn refuse_checks(&self, page: &Page, target: Option<&Node>) -> Result<()> {
        if is_challenge(page)
            || target.is_some_and(|node| {
                node.name.len() < 60 && DEMAND.is_match(&node.name.replace('’', "'"))
            })
        {
            fail!(
                NeedsUser,
                "this is a human check, which only the user may answer; ask them to, then go on"
            );
        }
        Ok(())
    }

    async fn back_off(&self) -> Result<bool> {
        let tab = self.tab().await?;
        let Some(retry_after) = self.host.browser.take_throttle(tab) else {
            return Ok(false);
        };
        let times = {
            let mut throttles = locked(&self.memory.throttles);
            if throttles.1.is_none_or(|last| last.elapsed().as_secs() > LONGEST_BACK_OFF + 30) {
                throttles.0 = 0;
            }
            *throttles = (throttles.0 + 1, Some(std::time::Instant::now()));
            throttles.0
        };
        let seconds = retry_after
            .and_then(|seconds| seconds.trim().parse().ok())
            .unwrap_or(1 << times)
            .max(1);
        if times > MOST_THROTTLES || seconds > LONGEST_BACK_OFF {
            fail!(Failed, "the site answers 429, too many requests; try again later");
        }
        self.progress(Progress::Note(format!("the site answered 429; waiting {seconds} s")));
        tokio::time::sleep(Duration::from_secs(seconds)).await;
        let state: TabState = self.host.link.order(Order::Watch { tab }).await?;
        // Only a page that was fetched is fetched again: a form is never sent twice.
        if state.status == Some(429) && !state.posted {
            Box::pin(self.act(Action::Reload, Chooser::User)).await?;
        }
        Ok(true)
    }
}
