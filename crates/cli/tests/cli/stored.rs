//! Format 1 of what users store. A change that breaks this test needs a new format and a migration.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::Sandbox;

#[test]
fn the_same_hooks_give_the_same_record() {
    let sandbox = Sandbox::new();
    let hook = json!({"command": "sh", "args": ["a.sh"], "timeout": 5, "async": true, "onFailure": "allow"});
    let hooks = json!({
        "hooks": {"PostToolUseFailure": [{"matcher": "Bash", "hooks": [hook]}]},
        "builtins": {"protect": {"paths": [".env"]}, "truncate": true},
    });
    sandbox.write(".hookgate/hooks.json", hooks.to_string()).write("a.sh", "#!/bin/sh\n");
    sandbox
        .write(".hookgate/hooks/pre/bash.ts", "import '../_lib'; export default () => {}")
        .write(".hookgate/hooks/_lib.ts", "");
    sandbox.ai4j(json!({"stop": [{"command": "true"}]})).trust();
    sandbox.run(&["disable", "a.sh"]).success();

    let show = "cd ~/.hookgate; cat trusted-dirs.txt disabled.json; cd trust/*; cat record.json */manifest.json; echo; find . -type f | LC_ALL=C sort";
    assert_snapshot!(sandbox.feed(sandbox.program("sh").args(["-c", show]), ""), @r#"
    exit: 0
    --- stdout
    # Folders whose hooks you have approved, one a line (format 1).
    # Add one with `hookgate trust`: a line alone approves nothing.
    [ROOT]/project
    {
      "format": 1,
      "all": false,
      "hooks": [
        {
          "name": "a.sh",
          "workspace": "[ROOT]/project"
        }
      ]
    }
    {
      "format": 1,
      "workspace": "[ROOT]/project",
      "by_ai4j": false,
      "approved": [
        "41e8d2857de5b4e112d533d65452472b"
      ]
    }
    {"format":1,"entries":[{"source":"claude","event":"post_tool_use","after_failure":true,"matcher":"Bash","command":"sh","args":["a.sh"],"timeout":5.0,"on_failure":"allow","background":true},{"source":"ai4j","event":"stop","command":"true"}],"builtins":{"protect":{"paths":[".env"]},"truncate":true},"scripts":{"a.sh":"a.sh"},"modules":{"declarations":[{"name":"pre/bash.ts","path":".hookgate/hooks/pre/bash.ts","file":{"Ok":".hookgate/hooks/pre/bash.ts"},"event":"pre_tool_use","tool":"bash"}],"links":{".hookgate/hooks/pre/bash.ts":{"../_lib":{"Ok":".hookgate/hooks/_lib.ts"}}}},"files":{".hookgate/hooks/_lib.ts":{"sha256":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},".hookgate/hooks/pre/bash.ts":{"sha256":"25a425b7c889460e349d7f89a81455b974e42b1b17c2634c2f44362c2aa81ea2"},"a.sh":{"sha256":"a8076d3d28d21e02012b20eaf7dbf75409a6277134439025f282e368e3305abf","executable":true}}}
    ./41e8d2857de5b4e112d533d65452472b/files/.hookgate/hooks/_lib.ts
    ./41e8d2857de5b4e112d533d65452472b/files/.hookgate/hooks/pre/bash.ts
    ./41e8d2857de5b4e112d533d65452472b/files/a.sh
    ./41e8d2857de5b4e112d533d65452472b/manifest.json
    ./record.json
    "#);
}
