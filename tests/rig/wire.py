"""The providers' wire formats. Each gives a turn as one body, or as a list of stream events."""

import json
from collections.abc import Callable
from uuid import uuid4

from .script import FINAL_TEXT, Json, Turn


def anthropic_messages(turn: Turn, request: Json, stream: bool) -> Json | list[Json]:
    empty: Json
    if turn.call:
        empty = {"type": "tool_use", "id": turn.call_id, "name": turn.call.name, "input": {}}
        block = {**empty, "input": turn.call.arguments}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn.call.arguments)}
    else:
        empty = {"type": "text", "text": ""}
        block = {**empty, "text": FINAL_TEXT}
        delta = {"type": "text_delta", "text": FINAL_TEXT}
    stop = {"stop_reason": "tool_use" if turn.call else "end_turn", "stop_sequence": None}
    usage = {"input_tokens": turn.input_tokens, "output_tokens": 1}
    message = {
        "id": f"msg_{uuid4().hex}",  # On a resume, Claude Code joins messages of the same id.
        "type": "message",
        "role": "assistant",
        "model": request.get("model"),
        "usage": usage,
    }
    if not stream:
        return {**message, "content": [block], **stop}
    return [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_responses(turn: Turn, request: Json, stream: bool) -> Json | list[Json]:
    item: Json = {"id": f"item_{turn.number:04d}", "status": "completed"}
    if turn.call is None:
        text = {"type": "output_text", "text": FINAL_TEXT, "annotations": []}
        item |= {"type": "message", "role": "assistant", "content": [text]}
    else:
        item |= {"call_id": turn.call_id, "name": turn.call.name}
        if turn.call.namespace:
            item["namespace"] = turn.call.namespace
        if isinstance(turn.call.arguments, str):
            item |= {"type": "custom_tool_call", "input": turn.call.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(turn.call.arguments)}
    head = {"id": f"resp_{turn.number:04d}", "object": "response", "model": request.get("model")}
    usage = {
        "input_tokens": turn.input_tokens,
        "output_tokens": 1,
        "total_tokens": turn.input_tokens + 1,
    }
    response = {**head, "status": "completed", "output": [item], "usage": usage}
    if not stream:
        return response
    return [
        {"type": "response.created", "response": head},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response},
    ]


def openai_chat(turn: Turn, request: Json, stream: bool) -> Json | list[Json]:
    message: Json = {"role": "assistant", "content": None if turn.call else FINAL_TEXT}
    if turn.call:
        function = {"name": turn.call.name, "arguments": json.dumps(turn.call.arguments)}
        message["tool_calls"] = [
            {"index": 0, "id": turn.call_id, "type": "function", "function": function}
        ]
    finish = {"index": 0, "finish_reason": "tool_calls" if turn.call else "stop"}
    usage = {
        "prompt_tokens": turn.input_tokens,
        "completion_tokens": 1,
        "total_tokens": turn.input_tokens + 1,
    }
    head = {"id": f"chat_{turn.number:04d}", "created": 1, "model": request.get("model")}
    if not stream:
        choice = {**finish, "message": message}
        return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
    head["object"] = "chat.completion.chunk"
    return [
        {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {**head, "choices": [{**finish, "delta": {}}], "usage": usage},
    ]


def gemini_content(turn: Turn, _request: Json, stream: bool) -> Json | list[Json]:
    part: Json = {"text": FINAL_TEXT}
    if turn.call:
        part = {"functionCall": {"name": turn.call.name, "args": turn.call.arguments}}
    body = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": turn.input_tokens,
            "candidatesTokenCount": 1,
            "totalTokenCount": turn.input_tokens + 1,
        },
    }
    return [body] if stream else body


WIRE_FORMATS: dict[str, Callable[[Turn, Json, bool], Json | list[Json]]] = {
    "/messages": anthropic_messages,
    "/responses": openai_responses,
    "/chat/completions": openai_chat,
    ":streamGenerateContent": gemini_content,
    ":generateContent": gemini_content,
}
