"""One hook for every event, in both formats. It acts on a `case-` word in what it is sent."""

import json
import os
import signal
import sys
import time

event = sys.argv[1]
text = sys.stdin.read()
payload = json.loads(text)
is_claude = "hook_event_name" in payload


def answer(ai4j=None, **specific):
    if is_claude:
        name = {"hookEventName": payload["hook_event_name"]}
        print(json.dumps({"hookSpecificOutput": name | specific}))
    elif ai4j:
        print(json.dumps(ai4j))


def block(reason):
    print(reason, file=sys.stderr)
    sys.exit(2)


def before_tool():
    arguments = payload["tool_input"] if is_claude else json.loads(payload["arguments"])
    path = arguments.get("file_path" if is_claude else "path", "")
    command = arguments.get("command", "")
    if path == os.path.abspath("guarded.txt"):
        block("reason-for-the-path")
    if "case-block" in command:
        block("reason-for-the-block")
    if "case-slow" in command:
        time.sleep(5)
        block("reason-after-a-while")
    if "case-crash" in command:
        raise RuntimeError("a bug in the guard")
    if "case-kill-before" in command:
        os.kill(os.getppid(), signal.SIGKILL)
    if "case-original" in command:
        new = arguments | {"command": command.replace("case-original", "case-rewritten")}
        answer({"decision": "modify", "arguments": json.dumps(new)}, updatedInput=new)
    if "case-ask" in command:
        ai4j = {"decision": "block", "reason": "It cannot ask."}
        answer(ai4j, permissionDecision="ask", permissionDecisionReason="Sure?")
    if "case-hint" in command:
        answer(additionalContext="context-before-a-tool")


def after_tool():
    if "case-kill-after" in text:
        os.kill(os.getppid(), signal.SIGKILL)
    if "private-output" in text:
        output = {"stdout": "public-output", "stderr": "", "interrupted": False, "isImage": False}
        answer({"decision": "block", "reason": "public-output"}, updatedToolOutput=output)
    if "case-end" in text:
        print(json.dumps({"continue": False, "stopReason": "reason-to-end"}))
    if "case-hint" in text:
        answer(additionalContext="context-after-a-tool")
    if "case-fail" in text:
        is_failure = payload.get("hook_event_name") == "PostToolUseFailure"
        answer(additionalContext=f"seen-as-a-failure-{is_failure}")


def prompt():
    words = payload["prompt" if is_claude else "input"]
    if "case-block" in words:
        block("reason-for-the-prompt")
    new = "Say case-rewritten" if "case-original" in words else words + "\ncontext-of-the-prompt"
    ai4j = {"decision": "modify", "input": new}
    answer(ai4j, additionalContext="context-of-the-prompt")


if event == "session_shutdown" and os.path.exists("case-linger"):
    time.sleep(4)
with open("events.log", "a") as log:
    print(event, file=log)
if event == "pre_tool_use":
    before_tool()
elif event == "post_tool_use":
    after_tool()
elif event == "user_prompt_submit":
    prompt()
elif event == "session_start":
    answer(additionalContext="context-of-the-session")
elif event == "stop" and os.path.exists("case-linger") and not payload["stop_hook_active"]:
    print(json.dumps({"decision": "block", "reason": "reason-to-keep-going"}))
