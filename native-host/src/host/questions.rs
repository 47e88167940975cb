//! Asks the user, in the browser and at the client's terminal at once.

use super::{Host, Session, locked};
use lopper_protocol::command::{Answer, Question, QuestionKind, ToClient};
use std::time::Duration;
use tokio::sync::oneshot;

/// Takes the question down, however the wait for its answer ends.
struct Posted<'a>(&'a Host, u32);

impl Session {
    /// The user's answer, which is no if they give none in time; `None` if there is nobody to ask.
    pub async fn ask(&self, kind: QuestionKind, title: String, detail: String) -> Option<Answer> {
        if self.host.hello.headless && !self.caller.attended {
            return None;
        }
        let (answer, answered) = oneshot::channel();
        let seconds = self.settings.answer_seconds;
        let question = {
            let mut activity = locked(&self.host.activity);
            activity.last += 1;
            let question =
                Question { id: activity.last, kind, title, detail: self.mask(&detail), seconds };
            activity.questions.push((question.clone(), answer));
            question
        };
        let _posted = Posted(&self.host, question.id);
        self.host.show_activity();
        if self.caller.attended {
            self.tell(ToClient::Question(question));
        }
        let wait = tokio::time::timeout(Duration::from_secs(seconds.into()), answered);
        Some(
            self.stop
                .run_until_cancelled(wait)
                .await
                .and_then(|answer| answer.ok()?.ok())
                .unwrap_or(Answer::No),
        )
    }
}

impl Host {
    pub(super) fn answer(&self, id: u32, answer: Answer) {
        let mut activity = locked(&self.activity);
        for (_, asker) in activity.questions.extract_if(.., |(question, _)| question.id == id) {
            let _ = asker.send(answer);
        }
    }
}

impl Drop for Posted<'_> {
    fn drop(&mut self) {
        self.0.answer(self.1, Answer::No);
        self.0.show_activity();
    }
}
