//! A model's answer on the wire.

use serde_json::{Value, json};

/// Each call's tool, and its arguments as text.
type Calls = [(String, String)];

/// Takes the answer's number, text and calls, and the tokens to report if it is to have an end.
pub type Encoder = fn(usize, &str, &Calls, Option<u64>) -> String;

fn tool_calls(number: usize, calls: &Calls) -> impl Iterator<Item = Value> {
    calls.iter().enumerate().map(move |(index, (name, input))| {
        let (id, function) =
            (format!("call_{number}_{index}"), json!({ "name": name, "arguments": input }));
        json!({ "index": index, "id": id, "type": "function", "function": function })
    })
}

fn finish(calls: &Calls) -> &str {
    if calls.is_empty() { "stop" } else { "tool_calls" }
}

pub fn openai_whole(number: usize, text: &str, calls: &Calls, _: Option<u64>) -> String {
    let tool_calls: Value = tool_calls(number, calls).collect();
    let message = json!({ "role": "assistant", "content": text, "tool_calls": tool_calls });
    let choice = json!({ "index": 0, "message": message, "finish_reason": finish(calls) });
    json!({ "id": "c", "model": "m", "choices": [choice] }).to_string()
}

pub fn openai(number: usize, text: &str, calls: &Calls, end: Option<u64>) -> String {
    let chunk = |delta: Value, finish: Option<&str>| json!({ "id": "c", "model": "m", "choices": [{ "index": 0, "delta": delta, "finish_reason": finish }] });
    let words = text.split_inclusive(' ');
    let mut events: Vec<_> = words.map(|word| chunk(json!({ "content": word }), None)).collect();
    events
        .extend(tool_calls(number, calls).map(|call| chunk(json!({ "tool_calls": [call] }), None)));
    if let Some(tokens) = end {
        let mut last = chunk(json!({}), Some(finish(calls)));
        last["usage"] =
            json!({ "prompt_tokens": tokens, "completion_tokens": 0, "total_tokens": tokens });
        events.push(last);
    }
    let data = events.iter().map(Value::to_string).chain(end.map(|_| "[DONE]".into()));
    data.map(|data| format!("data: {data}\n\n")).collect()
}

pub fn anthropic(number: usize, text: &str, calls: &Calls, end: Option<u64>) -> String {
    let usage = json!({ "input_tokens": end.unwrap_or(0), "output_tokens": 0 });
    let message =
        json!({ "id": "c", "role": "assistant", "model": "m", "content": [], "usage": usage });
    let mut events = vec![json!({ "type": "message_start", "message": message })];
    let words = text.split_inclusive(' ').map(|word| json!({ "type": "text_delta", "text": word }));
    let prose =
        (!text.is_empty()).then(|| (json!({ "type": "text", "text": "" }), words.collect()));
    let uses = calls.iter().enumerate().map(|(index, (name, input))| {
        let id = format!("call_{number}_{index}");
        let delta = json!({ "type": "input_json_delta", "partial_json": input });
        (json!({ "type": "tool_use", "id": id, "name": name, "input": {} }), vec![delta])
    });
    for (index, (block, deltas)) in prose.into_iter().chain(uses).enumerate() {
        events
            .push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        for delta in deltas {
            events.push(json!({ "type": "content_block_delta", "index": index, "delta": delta }));
        }
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    if end.is_some() {
        let delta =
            json!({ "stop_reason": if calls.is_empty() { "end_turn" } else { "tool_use" } });
        events.push(json!({ "type": "message_delta", "delta": delta, "usage": usage }));
        events.push(json!({ "type": "message_stop" }));
    }
    let frame =
        |event: &Value| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    events.iter().map(frame).collect()
}
