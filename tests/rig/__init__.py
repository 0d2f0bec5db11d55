"""Runs a real coding agent offline, against a model that plays a script.

    python3 -m tests.rig install DIR [--only AGENT ...]
    python3 -m tests.rig run AGENT --tools DIR --home DIR --workspace DIR --prompt TEXT
        [--shell CMD] [--write PATH=CONTENT] [--read PATH] [--call TOOL=JSON] ...

The model asks for the given tool calls, one a turn and in order, and then stops. Every request
that offers tools takes the next call, a subagent's too. `run` prints one JSON object:

    exit        the agent's exit status, or null if --timeout ended it
    seconds     how long it ran
    isolated    whether it ran in a network namespace with only loopback
    calls_made  how many of the calls the model got to ask for
    requests    what the model was sent: [{path, main, body}], `main` being false for titles,
                summaries and token counts
    stdout, stderr

The agent gets a clean environment, a dummy key and the given HOME, whose hook settings are kept.
Unless --no-trust is given, Codex's hooks are approved first, as a user would.

It needs Python 3.11. `install` needs npm, micromamba and 2 GB. Isolation needs unshare(1).
"""
