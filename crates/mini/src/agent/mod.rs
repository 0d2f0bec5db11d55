//! The agent's loop, and the five events that are not about a tool.

mod call;
mod undo;

use hookgate::{Effects, Lifecycle, Moment, Prompt, Session, ToolResult};
use rig_core::completion::CompletionResponse;
use rig_core::message::{self, Message};

use crate::conversation::Conversation;
use crate::halt::Halt;
use crate::model::Model;
use crate::{interrupt, terminal, tools};

/// Limits for one turn, in case the model never finishes or a `Stop` hook keeps sending it back.
const MOST_ANSWERS: usize = 200;
const MOST_CONTINUATIONS: usize = 8;

/// One session with one model.
pub struct Agent {
    hooks: Session,
    model: Model,
    conversation: Conversation,
    /// Whether commands and changes go ahead without a question.
    yes: bool,
    /// The context that `SessionStart` hooks added. It is sent with the system prompt, so that it
    /// survives compaction.
    briefing: Vec<String>,
}

impl Agent {
    /// Begins the session.
    pub fn start(hooks: Session, model: Model, yes: bool) -> Self {
        let briefing = observe(&hooks, Moment::SessionStart.into()).context;
        Self { hooks, model, conversation: Conversation::default(), yes, briefing }
    }

    /// Ends the session, and waits for its hooks.
    pub fn end(self) {
        interrupt::clear();
        observe(&self.hooks, because(Moment::SessionShutdown, "prompt_input_exit"));
    }

    /// Works on one prompt until the model is done and no hook objects.
    pub fn turn(&mut self, text: &str) -> Result<(), Halt> {
        let prompt = self.submit(text)?;
        self.conversation.push(Message::user(&prompt.text));
        for round in 0..=MOST_CONTINUATIONS {
            let outcome = self.work(&prompt);
            let cause = match outcome {
                Ok(_) => "completed",
                Err(Halt::Cancelled | Halt::Hook(_)) => "aborted",
                Err(Halt::Failed(_) | Halt::Overflow(_)) => "error",
            };
            if let Err(halt @ Halt::Cancelled) = &outcome {
                // Tell the model, or it would resume the cancelled work at the next prompt.
                self.conversation.push(Message::user(halt.to_string()));
                interrupt::clear();
            }
            let last_message = outcome.as_ref().ok().cloned();
            let stop =
                Lifecycle { last_message, continued: round > 0, ..because(Moment::Stop, cause) };
            let feedback = observe(&self.hooks, stop).feedback;
            if outcome.is_err() || feedback.is_empty() {
                return outcome.map(drop);
            }
            let feedback = format!("A hook says that you are not done: {}", feedback.join("\n\n"));
            terminal::notice(&feedback);
            self.conversation.push(Message::user(feedback));
        }
        Err(Halt::Hook(format!("it still objects after {MOST_CONTINUATIONS} more tries.")))
    }

    /// Puts a summary in the place of the conversation. `cause` is `manual` or `auto`.
    pub fn compact(&mut self, cause: &str) -> Result<(), Halt> {
        if !self.conversation.can_shrink() {
            terminal::note("There is nothing to compact yet.");
            return Ok(());
        }
        observe(&self.hooks, because(Moment::PreCompact, cause));
        self.conversation.compact(&self.model)?;
        terminal::note("The conversation has been compacted.");
        Ok(())
    }

    /// The prompt and this turn's system prompt, as the hooks want them sent.
    fn submit(&self, text: &str) -> Result<Prompt, Halt> {
        let system = format!(
            "You are a coding agent that works in {}. Use the tools to look before you change \
             anything, and answer briefly. If a hook blocks a call, do not work around it.",
            self.hooks.context().project.display()
        );
        let prompt = Prompt { text: text.into(), system: vec![system] };
        let verdict = self.hooks.user_prompt_submit(&prompt);
        show_notices_or_halt(&verdict.effects)?;
        let settled = verdict.settle(&prompt, |reason, prompt| {
            terminal::notice(&format!("{reason}\n{}", prompt.text));
            terminal::confirm("Send this prompt?")
        });
        let mut prompt = settled.map_err(Halt::Hook)?.clone();
        prompt.text = paragraphs(&prompt.text, verdict.effects.for_model());
        prompt.system.extend_from_slice(&self.briefing);
        match prompt.text.trim() {
            "" => Err(Halt::Failed("the prompt is empty".into())),
            _ => Ok(prompt),
        }
    }

    /// Runs the model's calls until it answers without one, and gives that answer.
    fn work(&mut self, prompt: &Prompt) -> Result<String, Halt> {
        for _ in 0..MOST_ANSWERS {
            let answer = self.next_answer(prompt)?;
            self.conversation.push_answer(&answer);
            if answer.tool_calls().next().is_none() {
                return Ok(answer.text());
            }
            // Providers reject a call without a result, so after a halt the remaining calls still
            // get an error result.
            let mut going = Ok(());
            for call in answer.tool_calls() {
                let mut result = ToolResult::error("The turn ended before this call was done.");
                going = going.and_then(|()| self.use_tool(call, &mut result));
                self.conversation.push(self.model.result(call, &result.text(), result.is_error));
            }
            going?;
        }
        Err(Halt::Failed(format!("the model is not done after {MOST_ANSWERS} answers")))
    }

    /// Gets the model's next answer. It compacts the conversation if the context is nearly full, or
    /// if the server rejects the request as too long.
    fn next_answer(&mut self, prompt: &Prompt) -> Result<CompletionResponse, Halt> {
        if !self.conversation.fills(&self.model) {
            match self.stream_answer(prompt) {
                Err(Halt::Overflow(_)) if self.conversation.can_shrink() => {}
                answer => return answer,
            }
        }
        self.compact("auto")?;
        let reminder = format!("Go on with the user's last message, which was:\n\n{}", prompt.text);
        self.conversation.push(Message::user(reminder));
        self.stream_answer(prompt)
    }

    fn stream_answer(&self, prompt: &Prompt) -> Result<CompletionResponse, Halt> {
        let mut request = self.conversation.request().tools(tools::definitions());
        let system = paragraphs("", prompt.system.iter().map(String::as_str));
        if !system.is_empty() {
            request = request.preamble(system);
        }
        let mut line_is_open = false;
        let answer = self.model.answer(request, |text| {
            terminal::stream(text);
            line_is_open = text.chars().last().map_or(line_is_open, |last| last != '\n');
        });
        if line_is_open {
            terminal::stream("\n");
        }
        if answer.as_ref().is_ok_and(|answer| answer.stop() == message::StopReason::Length) {
            terminal::notice("The answer was cut off at the model's limit.");
        }
        answer
    }
}

fn because(moment: Moment, cause: &str) -> Lifecycle {
    Lifecycle { cause: Some(cause.into()), ..moment.into() }
}

fn observe(hooks: &Session, event: Lifecycle) -> Effects {
    let effects = hooks.observe(event);
    effects.notices.iter().for_each(|notice| terminal::notice(notice));
    effects
}

/// Shows the user what hooks had to say, and halts if they or the user ended the turn.
fn show_notices_or_halt(effects: &Effects) -> Result<(), Halt> {
    interrupt::check()?;
    effects.notices.iter().for_each(|notice| terminal::notice(notice));
    effects.end_turn.clone().map_or(Ok(()), |reason| Err(Halt::Hook(reason)))
}

/// `first` and then each of `rest`, with empty lines between them.
fn paragraphs<'a>(first: &'a str, rest: impl Iterator<Item = &'a str>) -> String {
    let all = std::iter::once(first).chain(rest).filter(|text| !text.trim().is_empty());
    all.collect::<Vec<_>>().join("\n\n")
}
