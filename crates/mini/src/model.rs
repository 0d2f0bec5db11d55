//! The model client, built on the rig library. It finds the server, streams answers, and turns
//! errors into messages that say what to do.

use std::error::Error;
use std::time::Duration;

use anyhow::{Context, bail};
use futures::StreamExt;
use hookgate::internal::text::shorten;
use reqwest::{Url, redirect};
use rig_core::catalog::Catalog;
use rig_core::completion::{CompletionRequest, CompletionResponse};
use rig_core::message::{self, Message, ToolResultContent, UserContent, turn_failure};
use rig_core::operation::Completion;
use rig_core::providers::anthropic::AnthropicConfig;
use rig_core::providers::openai::OpenAIConfig;
use rig_core::providers::openai::wire::Auth;
use rig_core::streaming::{Item, StreamEvent};
use rig_core::{DynModel, ProviderError};
use rig_reqwest::ReqwestClient;

use crate::halt::Halt;
use crate::interrupt;

/// The context of a model that rig's catalog does not list, in tokens.
const DEFAULT_CONTEXT: usize = 128_000;
/// Anthropic wants a limit on every answer, in tokens.
const ANSWER_LIMIT: u64 = 16_000;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// A local model may read a long prompt for minutes before its first word.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(600);
/// Phrases by which servers report that a request is too long. There is no common error code.
const OVERFLOW_WORDS: [&str; 5] =
    ["context length", "context_length", "context size", "context window", "is too long"];

/// Which model, and where.
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The model's name at its provider
    #[arg(short, long)]
    model: String,
    /// The API that it speaks [default: anthropic for a name that starts with `claude`, else openai]
    #[arg(long)]
    provider: Option<Provider>,
    /// Where that API is [default: $OPENAI_BASE_URL or $ANTHROPIC_BASE_URL, else the provider's own]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The size of the model's context [default: its published size, else 128000]
    #[arg(long, value_name = "TOKENS", value_parser = clap::value_parser!(u32).range(1000..))]
    context: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Provider {
    /// Chat Completions, as Ollama and llama.cpp serve too. The key is $OPENAI_API_KEY
    Openai,
    /// Messages. The key is $ANTHROPIC_API_KEY
    Anthropic,
}

/// A provider's environment variables, default URL and name in rig's model catalog.
pub struct Names {
    /// The variable that holds the key.
    pub key: &'static str,
    url: &'static str,
    default_url: &'static str,
    catalog: &'static str,
}

/// One row for each [`Provider`].
pub const NAMES: [Names; 2] = [
    Names {
        key: "OPENAI_API_KEY",
        url: "OPENAI_BASE_URL",
        default_url: "https://api.openai.com/v1",
        catalog: "openai",
    },
    Names {
        key: "ANTHROPIC_API_KEY",
        url: "ANTHROPIC_BASE_URL",
        default_url: "https://api.anthropic.com",
        catalog: "anthropic",
    },
];

/// A model that can be asked.
pub struct Model {
    client: DynModel<Completion>,
    provider: Provider,
    server: String,
    /// How many tokens it can read.
    pub context: usize,
}

impl Model {
    /// Checks the arguments and builds the client. It sends no request.
    pub fn new(Args { model, provider, base_url, context }: Args) -> anyhow::Result<Self> {
        let by_name =
            if model.starts_with("claude") { Provider::Anthropic } else { Provider::Openai };
        let provider = provider.unwrap_or(by_name);
        let names = &NAMES[provider as usize];
        let key = variable(names.key);
        let base = match (base_url.or_else(|| variable(names.url)), &key) {
            (Some(base), _) => base,
            (None, Some(_)) => names.default_url.into(),
            (None, None) => {
                bail!("no key: set {}, or give --base-url for a local model", names.key)
            }
        };
        let url = Url::parse(&base).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.with_context(|| {
            format!("`{base}` is no base URL; one looks like http://localhost:11434/v1")
        })?;

        let spec = || Catalog::builtin().resolve(&format!("{}/{model}", names.catalog));
        let context = context.or_else(|| spec()?.context_window);
        let (http, key) = (http_client(&url)?, key.unwrap_or_default());
        let client = match provider {
            Provider::Openai => {
                let config = OpenAIConfig::new(key).with_auth(Auth::OptionalBearer);
                config.with_base_url(base.trim_end_matches('/')).connect(http).chat(model).erase()
            }
            Provider::Anthropic => {
                let config = AnthropicConfig::new(key).with_base_url(base);
                let mut client = config.connect(http).completion(model);
                client.wire.default_max_tokens = Some(ANSWER_LIMIT);
                client.wire.prompt_caching = true;
                client.erase()
            }
        };
        let context = context.map_or(DEFAULT_CONTEXT, |tokens| tokens as usize);
        Ok(Self { client, provider, server: url.origin().ascii_serialization(), context })
    }

    /// Asks the model, and hands each piece of its text to `show` as it comes.
    pub fn answer(
        &self,
        request: CompletionRequest,
        mut show: impl FnMut(&str),
    ) -> Result<CompletionResponse, Halt> {
        let answer = interrupt::race(async {
            let mut stream = self.client.stream(request)?;
            while let Some(item) = stream.next().await {
                if let Item::Event(StreamEvent::Text { text, .. }) = item? {
                    show(&text);
                }
            }
            stream.finish().await
        })?;
        let answer = answer.map_err(|error| self.explain(&error))?;
        match turn_failure(&answer.choice, Some(&answer.stop()), answer.finish_reason().as_ref()) {
            Some(failure) => Err(Halt::Failed(failure)),
            None => Ok(answer),
        }
    }

    /// The message that answers `call`.
    pub fn result(&self, call: &message::ToolCall, text: &str, is_error: bool) -> Message {
        // Anthropic refuses an empty text, and OpenAI's format has no flag for an error.
        let text = if text.trim().is_empty() { "(no output)" } else { text };
        let mark = if is_error && self.provider == Provider::Openai { "Error: " } else { "" };
        let result = call.result(vec![ToolResultContent::text(format!("{mark}{text}"))]);
        UserContent::ToolResult(message::ToolResult { is_error, ..result }).into()
    }

    fn explain(&self, error: &ProviderError) -> Halt {
        let (server, key) = (&self.server, NAMES[self.provider as usize].key);
        let status = error.provider_response_status().map(|status| status.as_u16());
        let detail = detail(error);
        let overflows = OVERFLOW_WORDS.iter().any(|words| detail.to_lowercase().contains(words));
        Halt::Failed(match (status, error) {
            (Some(401 | 403), _) => format!("{server} refused the key; check {key} ({detail})"),
            (Some(429), _) => format!("{server} has hit a rate limit; wait a while ({detail})"),
            (Some(404), _) => {
                format!(
                    "{server} has no such model or path; check --model and --base-url ({detail})"
                )
            }
            _ if overflows || status == Some(413) => return Halt::Overflow(detail),
            (Some(status @ 300..), _) => format!("{server} answered with {status} ({detail})"),
            (_, ProviderError::Truncated) => {
                format!("the connection to {server} ended before the answer did")
            }
            (_, ProviderError::Http(_)) => format!("the connection to {server} failed ({detail})"),
            _ => format!("{server} gave no usable answer ({detail})"),
        })
    }
}

/// The server's error message, or else the innermost cause of `error`.
fn detail(error: &ProviderError) -> String {
    let body = error.provider_response_json().ok().flatten().unwrap_or_default();
    let said = body["error"]["message"].as_str().or(error.provider_response_body());
    let outermost: &dyn Error = if let ProviderError::Http(http) = error { &**http } else { error };
    let deepest = std::iter::successors(Some(outermost), |&error| error.source()).last();
    let detail = said.map_or_else(|| deepest.unwrap_or(outermost).to_string(), String::from);
    shorten(detail.trim(), 500).into()
}

fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

fn http_client(url: &Url) -> reqwest::Result<ReqwestClient> {
    #[allow(deprecated, reason = "the post-quantum provider needs a large C build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut client = reqwest::Client::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(SILENCE_TIMEOUT)
        // Following a redirect would send Anthropic's API key header to another host.
        .redirect(redirect::Policy::none());
    if url.scheme() == "http" {
        // A local model must work on a system that has no certificates.
        client = client.tls_certs_only([]);
    }
    client.build().map(ReqwestClient::from)
}
