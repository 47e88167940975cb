//! Reading without a model: the main content, tables and cards, over several pages.

mod markdown;
mod table;

pub use table::csv;

use crate::browser::Chooser;
use crate::fail;
use crate::host::Session;
use crate::view;
use anyhow::Result;
use lopper_protocol::action::Action;
use lopper_protocol::command::{Progress, Reading, Tabling};
use lopper_protocol::content::Look;
use lopper_protocol::page::{Node, Page, Role, State};
use lopper_protocol::report::{Article, Table, Verdict};
use regex::Regex;
use std::sync::LazyLock;
use std::time::Duration;

const MOST_PAGES: u32 = 1000;
const PAUSE_BETWEEN_PAGES: Duration = Duration::from_secs(1);

static NEXT: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"(go to )?(the )?next( page| chapter| \d+| results)?|older( posts| entries)?|(load|show) more|далее|дальше|впер[её]д|след(ующая|\.)?( страница)?|показать ещ[её]|weiter|nächste( seite)?|suivante?|siguiente|próxim[ao]|下一页|次へ";
    Regex::new(&format!(r"(?i)^\W*({words})\W*$")).expect("the pattern is valid")
});

pub async fn article(session: &Session, reading: &Reading) -> Result<Article> {
    let mut article = Article::default();
    let mut previous = String::new();
    let note = each_page(session, reading, true, |page| {
        let text = markdown::main_content(page);
        if article.pages == 0 {
            (article.url, article.title) = (page.url.clone(), page.title.clone());
        } else if text == previous {
            return Ok(false);
        }
        // "Show more" keeps what was there and adds to it.
        let head = previous.rsplit_once("\n\n").map_or(previous.as_str(), |parts| parts.0);
        if !head.is_empty() && head.len() * 2 > previous.len() && text.starts_with(head) {
            article.text.truncate(article.text.len() - previous.len());
        } else if article.pages > 0 {
            article.text += "\n\n---\n\n";
        }
        article.text += &text;
        article.pages += 1;
        previous = text;
        Ok(true)
    });
    let note = note.await?;
    Ok(Article { tab: session.tab().await?, text: session.mask(&article.text), note, ..article })
}

pub async fn table(session: &Session, tabling: &Tabling) -> Result<Table> {
    let mut all = Table::default();
    let mut previous = Vec::new();
    let note = each_page(session, &tabling.reading, false, |page| {
        let found = table::choose(page, tabling.which.as_deref(), &all.columns)?;
        if all.pages == 0 {
            all = Table {
                url: page.url.clone(),
                columns: found.columns,
                note: found.note,
                ..Table::default()
            };
        } else if found.rows == previous {
            return Ok(false);
        }
        all.rows
            .extend_from_slice(found.rows.strip_prefix(previous.as_slice()).unwrap_or(&found.rows));
        all.pages += 1;
        previous = found.rows;
        Ok(true)
    });
    let notes: Vec<String> = note.await?.into_iter().chain(all.note.take()).collect();
    let width = all.rows.iter().map(Vec::len).fold(all.columns.len(), usize::max);
    all.columns.extend((all.columns.len()..width).map(|at| format!("column {}", at + 1)));
    all.rows.iter_mut().for_each(|row| row.resize(width, String::new()));
    all.rows.iter_mut().flatten().for_each(|cell| *cell = session.mask(cell));
    Ok(Table {
        tab: session.tab().await?,
        note: Some(notes.join("; ")).filter(|note| !note.is_empty()),
        ..all
    })
}

/// Hands each page to `take`, which says whether it was a new one. Once there is one page, a
/// failure ends the reading with a note, so that nothing read is lost.
async fn each_page(
    session: &Session,
    reading: &Reading,
    prose: bool,
    mut take: impl FnMut(&Page) -> Result<bool>,
) -> Result<Option<String>> {
    let wanted = reading.pages.unwrap_or(1);
    if !(1..=MOST_PAGES).contains(&wanted) {
        fail!(Usage, "--pages takes a number from 1 to {MOST_PAGES}");
    }
    let look = Look { whole: true, urls: reading.urls, prose, ..Look::default() };
    let (mut page, mut note) = read(session, look, reading.scroll).await?;
    take(&page)?;
    for done in 1..wanted {
        let turned = async {
            turn(session, &page).await?;
            let (page, note) = read(session, look, reading.scroll).await?;
            anyhow::ensure!(take(&page)?, "the next page is the same as the last");
            Ok((page, note))
        };
        match turned.await {
            Ok(next) => (page, note) = (next.0, note.or(next.1)),
            Err(error) => return Ok(Some(format!("read {done} of {wanted} pages: {error}"))),
        }
        session.progress(Progress::Note(format!("page {} of {wanted}", done + 1)));
    }
    Ok(note)
}

async fn read(session: &Session, look: Look, scroll: bool) -> Result<(Page, Option<String>)> {
    let mut page = session.look(look).await?;
    while session.pass_checks(&page).await? {
        page = session.look(look).await?;
    }
    let (page, note) = if scroll { view::collect(session, look).await? } else { (page, None) };
    let cut = page.cut.as_ref().map(|limit| format!("the page is cut at {limit}"));
    let blocked =
        (page.blocked > 0).then(|| "a dialog or overlay hides the rest of the page".to_owned());
    Ok((page, note.or(cut).or(blocked)))
}

async fn turn(session: &Session, page: &Page) -> Result<()> {
    let pressable = |node: &&Node| {
        matches!(node.role, Role::Link | Role::Button | Role::Generic) && !node.has(State::Disabled)
    };
    let last =
        |fits: &dyn Fn(&Node) -> bool| page.nodes.iter().filter(pressable).rfind(|node| fits(node));
    let arrow = |node: &Node| {
        ["›", ">", "→", "chevron right", "angle right", "arrow right"].contains(&node.name.as_str())
    };
    let next = last(&|node| NEXT.is_match(&node.name))
        .or_else(|| last(&arrow))
        .or_else(|| last(&|node| node.name == "»"));
    let Some(next) = next else { anyhow::bail!("there is no next page") };
    tokio::time::sleep(PAUSE_BETWEEN_PAGES).await;
    let outcome =
        session.act(Action::Click { r#ref: session.ref_of(next) }, Chooser::User).await?.outcome;
    anyhow::ensure!(
        outcome.verdict == Verdict::Ok,
        "there is no next page ({})",
        outcome.reason.unwrap_or_default()
    );
    Ok(())
}
