//! What a step may ask of the ranker and the model, with a record of all that it asked.

use super::Template;
use crate::model::{Constraint, Model, Usage};
use crate::rank::{self, Match, Ranker, Ranking};
use crate::view::tokens::estimate;
use anyhow::Result;
use lopper_protocol::outline::{Outline, shorten};
use lopper_protocol::trace::{Candidate, ModelCall, Options, Past, Strategy};
use std::time::Instant;

const BUDGET: u32 = 120;
const FEWEST_CANDIDATES: usize = 3;
const MOST_CANDIDATES: usize = 30;
/// A candidate this far behind the ranker's first is not put to the model.
const OUT_OF_REACH: f32 = 0.9;
/// What one unit of log-likelihood is worth in the ranker's units.
const MODEL_WEIGHT: f32 = 0.1;
/// The model rewards shared words too, so this much of the ranker's credit for them is taken back.
const COUNTED_TWICE: f32 = 0.3;
const GOAL_CHARS: usize = 120;
const MOST_WRITTEN_TOKENS: usize = 48;
const NOTHING: &str = "something else";
const NOT_FOUND: &str = "not found";

pub struct Mind<'a> {
    pub ranker: &'a Ranker,
    model: &'a Model,
    template: &'a Template,
    pub options: Options,
    pub candidates: Vec<Candidate>,
    pub calls: Vec<ModelCall>,
    pub ranking_ms: u32,
    pub loading_ms: u32,
}

impl<'a> Mind<'a> {
    pub fn new(
        ranker: &'a Ranker,
        model: &'a Model,
        template: &'a Template,
        options: Options,
    ) -> Self {
        let (candidates, calls) = Default::default();
        Self { ranker, model, template, options, candidates, calls, ranking_ms: 0, loading_ms: 0 }
    }

    pub fn rank(
        &mut self,
        outline: &Outline,
        text: &str,
        wanted: impl Fn(usize) -> bool,
    ) -> Ranking {
        let started = Instant::now();
        let ranking = self.ranker.rank(outline, text, wanted);
        self.ranking_ms += started.elapsed().as_millis() as u32;
        ranking
    }

    /// The cosine of the text with each of the others, or none without the encoder.
    pub fn cosines(&mut self, text: &str, others: &[String]) -> Option<Vec<f32>> {
        let (started, others) =
            (Instant::now(), others.iter().map(String::as_str).collect::<Vec<_>>());
        let cosines = self.ranker.similarities(&[text], &others)?.pop();
        self.ranking_ms += started.elapsed().as_millis() as u32;
        cosines
    }

    /// How well the last winner fits. The direct strategy gives no measure, and is taken at its word.
    pub fn fit(&self) -> f32 {
        let scored = self.candidates.first().filter(|best| best.model.is_some());
        scored.map_or(f32::MAX, |best| best.score)
    }

    /// Records the best matches as this step's candidates.
    pub fn note(&mut self, outline: &Outline, matches: &[Match]) {
        let candidate = |it: &Match| Candidate {
            node: it.index,
            label: describe(outline, it),
            ranker: it.score,
            score: it.score,
            ..Candidate::default()
        };
        self.candidates = matches.iter().take(MOST_CANDIDATES).map(candidate).collect();
    }

    /// Lets the model weigh the best matches, and returns the winner if it reaches `least`.
    pub fn judge(
        &mut self,
        outline: &Outline,
        goal: &str,
        history: &[Past],
        matches: &[Match],
        least: f32,
    ) -> Result<Option<Match>> {
        self.note(outline, matches);
        let goal = shorten(goal, GOAL_CHARS);
        let direct = self.options.strategy == Strategy::Direct;
        let each = if direct { 1 } else { estimate(&goal) };
        let (mut labels, mut spent) = (Vec::new(), each + 3);
        for candidate in &self.candidates {
            if !labels.contains(&candidate.label) {
                spent += estimate(&candidate.label) + each;
                let full = spent > self.options.budget.unwrap_or(BUDGET)
                    && labels.len() >= FEWEST_CANDIDATES;
                if full || candidate.ranker < matches[0].score - OUT_OF_REACH {
                    break;
                }
                labels.push(candidate.label.clone());
            }
        }
        self.candidates.retain(|candidate| labels.contains(&candidate.label));
        if labels.is_empty() {
            return Ok(None);
        }
        let winner = if direct {
            let done = |past: &Past| format!("Before: {} ({})\n", past.mark, past.verdict);
            let history: String = history.iter().rev().take(3).rev().map(done).collect();
            let values =
                [("elements", &*labels.join("\n")), ("history", &history), ("goal", &goal)];
            let lines = [&labels[..], &[NOT_FOUND.into()]].concat();
            let named = self.write("direct", &values, Constraint::OneOf(lines))?;
            self.candidates.iter().find(|candidate| candidate.label == named)
        } else {
            for candidate in &mut self.candidates {
                let found = matches.iter().find(|it| it.index == candidate.node);
                candidate.score -= COUNTED_TWICE * found.map_or(0.0, |it| it.words.score);
            }
            self.score(&goal, labels)?;
            self.candidates.first().filter(|best| best.score >= least)
        };
        Ok(winner.and_then(|winner| matches.iter().find(|it| it.index == winner.node)).copied())
    }

    pub fn write(
        &mut self,
        section: &str,
        values: &[(&str, &str)],
        under: Constraint,
    ) -> Result<String> {
        let most = if matches!(under, Constraint::OneOf(_)) { 200 } else { MOST_WRITTEN_TOKENS };
        let written = self.model.write(&self.template.fill(section, values), &under, most)?;
        self.record(section, written.usage, Vec::new(), written.text.clone());
        Ok(written.text)
    }

    fn score(&mut self, goal: &str, mut labels: Vec<String>) -> Result<()> {
        labels.push(NOTHING.into());
        let (prompt, branches) = self.template.branches(goal, &labels);
        let (scores, usage) = self.model.score(&prompt, &branches)?;
        for candidate in &mut self.candidates {
            let at = labels.iter().position(|label| *label == candidate.label).unwrap_or_default();
            let gain = scores[at] - scores[labels.len() - 1];
            candidate.model = Some(gain);
            candidate.score += MODEL_WEIGHT * gain;
        }
        self.candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let lines = branches.iter().map(|it| format!("{}{}", it.given, it.scored)).collect();
        let output = labels.iter().zip(scores).map(|(label, score)| format!("{score:.2} {label}"));
        self.record("score", usage, lines, output.collect::<Vec<_>>().join("\n"));
        Ok(())
    }

    fn record(&mut self, purpose: &str, usage: Usage, branches: Vec<String>, output: String) {
        let (cached, fresh) = usage.text.split_at(usage.cached_bytes);
        self.loading_ms += usage.load_ms;
        self.calls.push(ModelCall {
            purpose: purpose.into(),
            cached: cached.into(),
            fresh: fresh.into(),
            branches,
            output,
            prompt_tokens: usage.prompt_tokens,
            evaluated_tokens: usage.evaluated_tokens,
            ms: usage.ms,
        });
    }
}

/// A control as the model reads it, with what of its surroundings bears on the goal.
fn describe(outline: &Outline, found: &Match) -> String {
    use lopper_protocol::page::Role;
    let node = &outline.page.nodes[found.index];
    let role = if node.role == Role::Generic { Role::Button } else { node.role };
    let label = rank::described(outline, found.index).unwrap_or_else(|| rank::label(node));
    let term = rank::overlap::term(outline.page, found.index).map(|term| format!("{term} "));
    let label = format!("{role} {}{}", term.unwrap_or_default(), shorten(&label, 70));
    let context =
        outline.context(found.index).filter(|_| found.words.near != 0 || node.name.is_empty());
    match context {
        Some(context) => format!("{} ({})", label.trim_end(), shorten(&context, 32)),
        None => label.trim_end().to_owned(),
    }
}
