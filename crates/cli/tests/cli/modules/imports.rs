//! What a module can import.

use super::{node_modules, saying, with_module};
use crate::assert_says;
use crate::support::{Sandbox, bash};

/// A module that imports in every way there is. It says [`ALL_KINDS`].
pub fn importing_all_kinds(sandbox: &Sandbox, folder: &str, more: &str) {
    let imports = "import type { HookAPI } from '@gajae-code/coding-agent';
        import { Missing } from './types-only';
        import { createRequire } from 'node:module';
        import bare from './lib/bare';
        import { Level, Point } from './lib/typed.js';
        import data from './lib/data.json' with { type: 'json' };
        import * as folder from './lib';
        import old, { named } from 'old';
        import modern from '@scope/modern/sub';
        const require = createRequire(import.meta.url);
        let unused: Missing;";
    let all = "[bare, Level.High, new Point(3).x, data.n, folder.again, old.sloppy(), named, modern,
        (await import('./lib/' + 'bare')).default, (await import('old')).named, require('./lib/late.cjs')].join()";
    for (file, text) in [
        ("hook.ts", &*format!("{imports}{more}\n{}", saying(all))),
        ("lib/bare.ts", "export default await Promise.resolve(1 as number);"),
        (
            "lib/typed.ts",
            "export enum Level { High = 2 } export class Point { constructor(public x: number) {} }",
        ),
        ("lib/data.json", r#"{"n": 4}"#),
        ("lib/index.ts", "export * from './again.mjs';"),
        ("lib/again.mts", "export const again = 5;"),
        (
            "lib/late.cjs",
            "try { require('absent'); } catch { module.exports = require('path').basename(__filename); }",
        ),
        ("node_modules/old/package.json", r#"{"version": "1.2.3", "main": "main"}"#),
        (
            "node_modules/old/main.js",
            "exports.named = 7; Object.assign(exports, require('./other'));",
        ),
        (
            "node_modules/old/other.js",
            "var main = require('./main'); this.sloppy = function () { loose = main.named; return loose - 1; };",
        ),
        (
            "node_modules/@scope/modern/package.json",
            r#"{"exports": {"./sub": {"require": "./no.js", "import": "./yes.js"}}}"#,
        ),
        ("node_modules/@scope/modern/yes.js", "export default 8;"),
    ] {
        sandbox.write(&format!("{folder}/{file}"), text);
    }
}

pub const ALL_KINDS: &str = "1,2,3,4,5,6,7,8,1,7,late.cjs";

#[test]
fn files_and_packages_of_every_kind() {
    let sandbox = Sandbox::new();
    importing_all_kinds(&sandbox, "~/.hookgate/hooks", "");
    assert_eq!(sandbox.reason(), ALL_KINDS);
}

#[test]
fn modules_share_what_they_import() {
    let sandbox = with_module(&format!("import {{ seen }} from './_state';\n{}", saying("seen")));
    sandbox.write("~/.hookgate/hooks/_state.ts", "export const seen = [];");
    sandbox.write(
        "~/.hookgate/hooks/first.ts",
        "import { seen } from './_state'; export default () => { seen.push('first'); };",
    );
    assert_eq!(sandbox.reason(), "first");
}

#[test]
fn an_error_in_an_imported_file_names_that_file() {
    let sandbox =
        with_module(&format!("import {{ check }} from './_rules';\n{}", saying("check()")));
    sandbox.write(
        "~/.hookgate/hooks/_rules.ts",
        "type T = 1;\n\nexport function check(): T {\n  throw new Error('no');\n}",
    );
    assert_says!(sandbox.reason(), "_rules.ts:4)");
    sandbox.write("~/.hookgate/hooks/_rules.ts", "export const other = 1;");
    assert_says!(sandbox.reason(), "'check'", "_rules.ts");
}

#[test]
fn an_import_that_appears_later_is_picked_up() {
    let sandbox = with_module(&format!("import text from 'late';\n{}", saying("text")));
    assert_says!(sandbox.reason(), "cannot import \"late\"");
    // Only now is what was seen old enough to be remembered.
    std::thread::sleep(std::time::Duration::from_millis(100));
    sandbox.reason();
    sandbox.write("~/node_modules/late/index.js", "module.exports = 'installed';");
    assert_eq!(sandbox.reason(), "installed");
}

#[test]
#[ignore = "needs npm packages"]
fn real_packages() {
    let sandbox = with_module(&format!(
        "import ms from 'ms'; import {{ z }} from 'zod';\n{}",
        saying(
            "[ms('2h'), z.object({ command: z.email() }).safeParse(event.input).error.issues[0].code]"
        )
    ));
    std::os::unix::fs::symlink(node_modules(), sandbox.path("~/node_modules")).unwrap();
    let embedded = sandbox.claude_with(&[("PATH", "")], "PreToolUse", bash("ls"));
    assert_eq!(embedded.blocked().unwrap(), "7200000,invalid_format");
}

#[test]
fn the_agent_cannot_change_what_a_module_of_the_users_imports() {
    let sandbox = with_module("export { default } from '../../lib/guard';");
    sandbox.write("~/lib/guard.ts", "import 'rules'; export default () => {};");
    sandbox.write("~/node_modules/rules/index.js", "");
    for path in ["~/lib/guard.ts", "~/node_modules/rules/index.js"] {
        assert_says!(sandbox.write_call(path).blocked(), "only the user may change");
    }
    assert_eq!(sandbox.write_call("~/lib/other.ts").blocked(), None);
}
