//! A model that plays a script, in either wire format, and is as strict as a provider.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::encode;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wire {
    OpenAi,
    Anthropic,
}

pub const WIRES: [Wire; 2] = [Wire::OpenAi, Wire::Anthropic];

/// What the server does with one request.
#[derive(Clone)]
pub enum Reply {
    /// Some text, some calls with their arguments as text, and the tokens that it reports.
    Answer(String, Vec<(String, String)>, u64),
    /// An HTTP status and its message.
    Refuse(u16, &'static str),
    /// Some text, and then the connection closes.
    Drop(&'static str),
    /// Some text, and then nothing until the client leaves.
    Stall(&'static str),
}

pub fn say(text: &str) -> Reply {
    Reply::Answer(text.into(), Vec::new(), 10)
}

pub fn calls(calls: &[(&str, Value)]) -> Reply {
    let calls = calls.iter().map(|(name, input)| (name.to_string(), input.to_string()));
    Reply::Answer(String::new(), calls.collect(), 10)
}

pub fn bash(line: &str) -> Reply {
    calls(&[("bash", json!({ "command": line }))])
}

/// A request, in terms that both formats share.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    pub body: Value,
    pub system: String,
    /// All that the user and the model said, in order.
    pub said: String,
    /// Each tool's result, and whether it is an error.
    pub results: Vec<(String, bool)>,
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Server {
    pub fn start(wire: Wire, script: Vec<Reply>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        let script = script.into_iter().chain([Reply::Refuse(500, "the script has ended")]);
        thread::spawn(move || {
            for ((number, reply), stream) in script.enumerate().zip(listener.incoming()) {
                let stream = stream.unwrap();
                let (head, body) = receive(&stream);
                let encode = match (wire, body["stream"] == true) {
                    (Wire::OpenAi, true) => encode::openai,
                    (Wire::OpenAi, false) => encode::openai_whole,
                    (Wire::Anthropic, _) => encode::anthropic,
                };
                log.lock().unwrap().push((head, body));
                thread::spawn(move || respond(stream, encode, number, reply));
            }
        });
        Self { url, requests }
    }

    /// The requests so far. It panics on one that a provider would refuse.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().iter().cloned().map(parse).collect()
    }

    pub fn last(&self) -> Request {
        self.requests().pop().expect("the model was not asked")
    }
}

fn receive(stream: &TcpStream) -> (String, Value) {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).unwrap() > "\r\n".len() {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let body = serde_json::from_reader(reader.take(length.parse().unwrap())).unwrap();
    (head, body)
}

fn parse((head, body): (String, Value)) -> Request {
    let mut request = Request { head, system: text(&body["system"]), ..Request::default() };
    let mut open: Vec<&Value> = Vec::new();
    for message in list(&body["messages"]) {
        let content = &message["content"];
        let of_type = |kind| list(content).filter(move |part| part["type"] == kind);
        let mut close = |id: &Value, text: String, is_error| {
            assert_eq!(open.remove(0), id, "a result is out of place in {body:#}");
            assert!(!text.is_empty(), "a result is empty in {body:#}");
            request.results.push((text, is_error));
        };
        for result in of_type("tool_result") {
            close(&result["tool_use_id"], text(&result["content"]), result["is_error"] == true);
        }
        match message["role"].as_str().unwrap() {
            "system" => request.system += &text(content),
            "tool" => {
                let text = text(content);
                let error = text.strip_prefix("Error: ");
                close(&message["tool_call_id"], error.unwrap_or(&text).into(), error.is_some());
            }
            _ => {
                assert!(open.is_empty(), "a call has no result in {body:#}");
                request.said += &(text(content) + "\n");
                let calls = list(&message["tool_calls"]).chain(of_type("tool_use"));
                open.extend(calls.map(|call| &call["id"]));
            }
        }
    }
    assert!(open.is_empty(), "a call has no result in {body:#}");
    Request { body, ..request }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(content: &Value) -> String {
    let parts = list(content).filter_map(|part| part["text"].as_str());
    parts.chain(content.as_str()).collect::<Vec<_>>().join("\n")
}

fn respond(mut stream: TcpStream, encode: encode::Encoder, number: usize, reply: Reply) {
    let (status, body) = match &reply {
        Reply::Answer(text, calls, tokens) => (200, encode(number, text, calls, Some(*tokens))),
        Reply::Drop(text) | Reply::Stall(text) => (200, encode(number, text, &[], None)),
        Reply::Refuse(status, message) => {
            let error =
                json!({ "type": "error", "error": { "type": "error", "message": message } });
            (*status, error.to_string())
        }
    };
    let kind = if body.starts_with('{') { "application/json" } else { "text/event-stream" };
    _ = write!(
        stream,
        "HTTP/1.1 {status} -\r\ncontent-type: {kind}\r\nconnection: close\r\n\r\n{body}"
    );
    if matches!(reply, Reply::Stall(_)) {
        _ = stream.read(&mut [0]);
    }
}
