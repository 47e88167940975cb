//! The help pages: the commands in groups, and examples.

use clap::Command;
use clap::builder::StyledStr;
use std::fmt::Write;

/// A command that is in none of these comes last.
const GROUPS: &[(&str, &str)] = &[
    ("Start", "launch setup doctor model mcp"),
    ("Give a goal", "run step stop"),
    ("Look", "snapshot read table screenshot tabs"),
    (
        "Act",
        "open click fill fill-form type select check uncheck press hover double-click scroll drag \
         upload wait back forward reload new-tab switch-tab close-tab",
    ),
    ("Repeat", "record save replay"),
    ("Permit", "allow block forget sites secret"),
];

const FIRST_STEPS: &[&str] = &[
    "launch &",
    "allow example.com",
    "open example.com",
    "click 1",
    "run 'Find the contact address'",
];

/// Each is listed under the command that it begins with.
const EXAMPLES: &[&str] = &[
    "launch --browser firefox example.com",
    "launch --headless -- --lang=de",
    "setup --browser chrome",
    "mcp --browser firefox",
    "allow example.com --subdomains",
    "allow bank.example --read-only",
    "secret add password --site example.com",
    "run 'Book a table for two on Friday' --max-steps 10",
    "step 'Open the settings'",
    "snapshot --all",
    "snapshot --goal 'change the password' --budget 200",
    "read --pages 3",
    "table Invoices --pages 20",
    "screenshot chart.png",
    "open example.com/pricing",
    "click 7",
    "click @e7 --accept",
    "fill 3 'Ann Lee'",
    "fill 4 '{{secret:password}}'",
    "fill-form '3=Ann Lee' 5=Friday 6=true",
    "type Amst 3",
    "select 5 Friday",
    "press Enter",
    "press Control+a 3",
    "scroll down 12",
    "drag 4 9",
    "upload 8 photo.jpg",
    "wait Loading --gone --seconds 60",
    "switch-tab 412",
    "save invoice.toml",
    "replay invoice.toml 'customer=Fir Media'",
    "completions fish",
];

const EXIT_STATUS: &str = "0 ok or done, 1 no effect, failed or gave up, 2 wrong usage, \
    3 no browser, 4 needs the user";

pub fn explained(cli: Command) -> Command {
    let styles = cli.get_styles().clone();
    let (header, literal) = (*styles.get_header(), *styles.get_literal());
    let examples = |lines: Vec<&str>| {
        let lines: String = lines.iter().map(|line| format!("\n  lopper {line}")).collect();
        format!("{header}Examples:{header:#}{lines}")
    };
    let place = |command: &&Command| {
        let within = |names: &str| names.split_whitespace().position(|n| n == command.get_name());
        let mut groups = GROUPS.iter().enumerate();
        groups.find_map(|(at, (_, names))| Some((at, within(names)?))).unwrap_or((GROUPS.len(), 0))
    };
    let mut commands: Vec<_> = cli.get_subcommands().filter(|one| !one.is_hide_set()).collect();
    commands.sort_by_key(place);
    let mut list = String::new();
    for group in commands.chunk_by(|one, next| place(one).0 == place(next).0) {
        let title = GROUPS.get(place(&group[0]).0).map_or("More", |(title, _)| title);
        let _ = writeln!(list, "\n{header}{title}:{header:#}");
        for command in group {
            let about = command.get_about().map(StyledStr::to_string).unwrap_or_default();
            let _ = writeln!(list, "  {literal}{:13}{literal:#} {about}", command.get_name());
        }
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{list}\n{header}Options:{header:#}\n{{options}}\n\n\
         {}\n\n{header}Exit status:{header:#}\n  {EXIT_STATUS}",
        examples(FIRST_STEPS.to_vec())
    );
    cli.help_template(template).mut_subcommands(|command| {
        let is_own = |line: &&str| line.split(' ').next() == Some(command.get_name());
        let own: Vec<_> = EXAMPLES.iter().copied().filter(is_own).collect();
        if own.is_empty() { command } else { command.after_help(examples(own)) }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_parses() {
        crate::cli::definition().debug_assert();
        for line in EXAMPLES.iter().chain(FIRST_STEPS) {
            let pieces = line.trim_end_matches('&').split('\'').enumerate();
            let words = pieces.flat_map(|(at, piece)| match at % 2 {
                0 => piece.split_whitespace().collect(),
                _ => vec![piece],
            });
            let parsed =
                crate::cli::definition().try_get_matches_from(["lopper"].into_iter().chain(words));
            assert!(parsed.is_ok(), "{line}: {parsed:?}");
        }
    }
}
