//! What has been said, how full that makes the model's context, and compaction.

use std::borrow::Cow;

use hookgate::internal::text::{shorten, tail};
use rig_core::completion::{CompletionRequest, CompletionResponse};
use rig_core::message::{AssistantContent, Message, ToolResultContent, UserContent};

use crate::halt::Halt;
use crate::model::Model;

/// For estimating the tokens of text that the server has not counted yet.
const BYTES_PER_TOKEN: usize = 4;
/// A transcript is not cut below this many bytes to make it fit.
const SHORTEST_TRANSCRIPT: usize = 1000;
const SUMMARISE: &str = "Summarise this transcript of a coding session for the agent that will \
    carry on without it. Keep the user's requests and constraints, the files that were read or \
    changed, what was learned, and what is left to do.";

/// The messages so far. rig merges consecutive messages of the same role.
#[derive(Default)]
pub struct Conversation {
    messages: Vec<Message>,
    /// The server's last token count, plus an estimate for the messages added since.
    tokens: usize,
}

impl Conversation {
    /// Adds a prompt or a tool's result.
    pub fn push(&mut self, message: Message) {
        self.tokens += transcribe(&message).len() / BYTES_PER_TOKEN;
        self.messages.push(message);
    }

    /// Adds the model's answer.
    pub fn push_answer(&mut self, answer: &CompletionResponse) {
        answer.message().into_iter().for_each(|message| self.push(message));
        if let Some(counted @ 1..) = answer.usage.total_tokens {
            self.tokens = counted as usize;
        }
    }

    /// A request for the next answer.
    pub fn request(&self) -> CompletionRequest {
        self.messages.clone().into()
    }

    /// Whether a summary could be shorter: a lone prompt would only be sent again.
    pub fn can_shrink(&self) -> bool {
        self.messages.len() > 1
    }

    /// Whether so little room is left that the next answer and its results may not fit.
    pub fn fills(&self, model: &Model) -> bool {
        self.can_shrink() && self.tokens > model.context / 5 * 4
    }

    /// Puts the model's summary in the place of all messages. On an error they stay.
    pub fn compact(&mut self, model: &Model) -> Result<(), Halt> {
        // Send the messages as plain text, which can be cut anywhere and needs no tool definitions.
        let transcript: String = self.messages.iter().map(transcribe).collect();
        let mut room = transcript.len().min(model.context * BYTES_PER_TOKEN / 2);
        let summary = loop {
            let request = format!("{}\n{SUMMARISE}", clip(&transcript, room));
            match model.answer(request.into(), |_| ()) {
                Err(Halt::Overflow(_)) if room / 2 >= SHORTEST_TRANSCRIPT => room /= 2,
                answer => break answer?.text(),
            }
        };
        if summary.trim().is_empty() {
            return Err(Halt::Failed("the model wrote no summary".into()));
        }
        *self = Self::default();
        self.push(Message::user(format!("A summary of the conversation so far:\n\n{summary}")));
        Ok(())
    }
}

/// Shortens `text` to about `limit` bytes by cutting out its middle.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit {
        return text.into();
    }
    let (start, end) = (shorten(text, limit / 2), tail(text, limit / 2));
    format!("{start}\n[about {} bytes are left out here]\n{end}", text.len() - limit).into()
}

fn transcribe(message: &Message) -> String {
    let user = |part: &UserContent| match part {
        UserContent::Text(text) => format!("User: {text}\n"),
        UserContent::ToolResult(result) => {
            let texts = result.content.iter().filter_map(ToolResultContent::as_text);
            format!("Result: {}\n", texts.collect::<String>())
        }
        _ => String::new(),
    };
    let agent = |part: &AssistantContent| match part {
        AssistantContent::Text(text) => format!("Agent: {text}\n"),
        AssistantContent::ToolCall(call) => {
            format!("Call: {} {}\n", call.function.name.as_str(), call.function.arguments_value())
        }
        _ => String::new(),
    };
    match message {
        Message::User { content } => content.iter().map(user).collect(),
        Message::Assistant(answer) => answer.content.iter().map(agent).collect(),
        Message::System { .. } => String::new(),
    }
}
