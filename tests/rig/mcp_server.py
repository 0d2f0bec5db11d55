"""A small MCP server on standard input and output, with one tool.

`run-query` gives the result that is stored in the file named by its `query`, so that the result
reaches the model in no other way. A file with an `error` key is sent as a protocol error.
"""

import json
import sys
from pathlib import Path
from typing import Any

TOOL = "run-query"


def answer(method: str, params: dict[str, Any], folder: Path) -> dict[str, Any]:
    match method:
        case "initialize":
            server = {"serverInfo": {"name": "test", "version": "1"}, "capabilities": {"tools": {}}}
            return {"result": {"protocolVersion": params["protocolVersion"], **server}}
        case "tools/list":
            schema = {"type": "object", "properties": {"query": {"type": "string"}}}
            tool = {"name": TOOL, "description": "Runs a query", "inputSchema": schema}
            return {"result": {"tools": [tool]}}
        case "tools/call":
            query = params["arguments"]["query"]
            (folder / f"{query}.ran").touch()
            stored: dict[str, Any] = json.loads((folder / f"{query}.json").read_text())
            return stored if "error" in stored else {"result": stored}
    return {"error": {"code": -32601, "message": "Method not found"}}


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            reply = answer(request["method"], request.get("params", {}), Path(sys.argv[1]))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
