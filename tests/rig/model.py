"""The scripted model: a server on loopback that records what it is sent."""

import contextlib
import json
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .script import Json, ToolCall, Turn
from .wire import WIRE_FORMATS, openai_chat


def offers_tools(request: Json) -> bool:
    """Tell the agent's main loop from side requests, which come without tools."""
    items = request.get("input")  # Codex lists the tools here for its newer models.
    inline = isinstance(items, list) and any(item.get("tools") for item in items)
    return inline or bool(request.get("tools"))


class MockModel(ThreadingHTTPServer):
    """Plays the script to requests that offer tools, and records every request."""

    def __init__(self, calls: list[ToolCall], input_tokens: int) -> None:
        super().__init__(("127.0.0.1", 0), MockHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: list[Json] = []
        self.calls_made = 0
        self._calls = calls
        self._input_tokens = input_tokens
        self._lock = threading.Lock()

    def next_turn(self, path: str, body: Json, main: bool) -> Turn:
        with self._lock:
            request = {"path": path, "main": main, "body": body, "time": time.monotonic()}
            self.requests.append(request)
            if not main:
                return Turn(len(self.requests), None, 1)
            if self.calls_made == len(self._calls):
                # Reporting a full context after every last word would compact for ever.
                tokens, self._input_tokens = self._input_tokens, 1
                return Turn(len(self.requests), None, tokens)
            self.calls_made += 1
            return Turn(len(self.requests), self._calls[self.calls_made - 1], self._input_tokens)

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()
            self.server_close()


class MockHandler(BaseHTTPRequestHandler):
    server: MockModel

    def do_POST(self) -> None:
        path = self.path.partition("?")[0]
        try:
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
        except ValueError:
            self.send_error(400, "the mock model reads only uncompressed JSON")
            return
        wire = next((w for suffix, w in WIRE_FORMATS.items() if path.endswith(suffix)), None)
        turn = self.server.next_turn(path, body, main=wire is not None and offers_tools(body))
        if wire:
            stream = bool(body.get("stream")) or path.endswith(":streamGenerateContent")
            answer = wire(turn, body, stream)
            if isinstance(answer, list):
                self._send_events(answer, sentinel=wire is openai_chat)
            else:
                self._send("application/json", json.dumps(answer))
        elif path.endswith(("/count_tokens", ":countTokens")):
            self._send("application/json", json.dumps({"input_tokens": 1, "totalTokens": 1}))
        else:
            self.send_error(404)

    def do_GET(self) -> None:
        self.send_error(404)

    do_HEAD = do_GET

    def _send_events(self, events: list[Json], sentinel: bool) -> None:
        text = ""
        for event in events:
            if "type" in event:
                text += f"event: {event['type']}\n"
            text += f"data: {json.dumps(event)}\n\n"
        self._send("text/event-stream", text + ("data: [DONE]\n\n" if sentinel else ""))

    def _send(self, content_type: str, text: str) -> None:
        data = text.encode()
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass
