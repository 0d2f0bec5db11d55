//! Whose answer counts.

use std::sync::{Arc, Barrier};

use hookgate_core::format::{ai4j, claude};
use hookgate_core::*;
use serde_json::json;

use crate::fake::{new_call, new_output, shell, through};

fn hook(name: &str, code: impl Fn(&ToolCall) -> Answer<ToolCall> + Send + Sync + 'static) -> Hook {
    Hook::new(name, Source::Rust, Handler::Before(Arc::new(code)))
}

fn says(name: &str, ruling: Ruling) -> Hook {
    hook(name, move |_| ruling.clone().into())
}

fn rewrites(name: &str, line: &'static str) -> Hook {
    hook(name, move |_| Answer::modify(ToolCall::shell(line)))
}

fn forbids(word: &'static str) -> Hook {
    hook("guard", move |call| match format!("{:?}", call.input).contains(word) {
        true => Answer::block("forbidden"),
        false => Answer::pass(),
    })
}

fn names(verdict: &Verdict) -> Vec<&str> {
    verdict.trace.iter().map(|step| step.hook.as_str()).collect()
}

#[test]
fn the_first_block_wins_and_ends_the_chain() {
    let hooks = [
        says("a", Ruling::Ask("?".into())),
        rewrites("b", "x"),
        says("c", Ruling::Block("no".into())),
        says("d", Ruling::Block("never".into())),
    ];
    let verdict = through(&hooks, &shell("ls"));
    assert_eq!((&verdict.ruling, &verdict.replacement), (&Ruling::Block("no".into()), &None));
    assert_eq!(names(&verdict), ["a", "b", "c"]);
}

#[test]
fn no_rewrite_gets_past_a_guard_before_or_after_it() {
    assert!(through(&[forbids("evil"), rewrites("r", "evil")], &shell("ls")).ruling.is_block());
    assert!(through(&[rewrites("r", "evil"), forbids("evil")], &shell("ls")).ruling.is_block());
}

#[test]
fn a_renamed_call_meets_the_guards_of_its_new_name() {
    let guard = Hook { matcher: Matcher::name(&ai4j::VOCABULARY, "write_file"), ..forbids("x") };
    let rename = hook("rename", |_| Answer::modify(ToolCall::write("x", "")));
    assert!(through(&[guard, rename], &shell("ls")).ruling.is_block());
}

#[test]
fn an_ask_carries_the_first_modify_and_a_second_is_dropped() {
    let hooks =
        [says("ask", Ruling::Ask("sure?".into())), rewrites("one", "1"), rewrites("two", "2")];
    let verdict = through(&hooks, &shell("ls"));
    assert_eq!(verdict.ruling, Ruling::Ask("sure?".into()));
    assert_eq!(new_call(&verdict).1, json!({"command": "1"}));
    assert_eq!(names(&verdict), ["ask", "one", "two", "ask"]);
    assert!(verdict.trace[2].error.as_ref().unwrap().contains("dropped"));
}

#[test]
fn an_allow_counts_only_for_the_final_call() {
    let ruling = |hooks: &[Hook]| through(hooks, &shell("ls")).ruling;
    let allows_its_own = || {
        hook("own", |_| Answer { ruling: Ruling::Allow, replacement: Some(ToolCall::shell("own")) })
    };
    assert_eq!(ruling(&[says("a", Ruling::Allow)]), Ruling::Allow);
    assert_eq!(ruling(&[allows_its_own()]), Ruling::Allow);
    assert_eq!(ruling(&[rewrites("r", "x"), says("a", Ruling::Allow)]), Ruling::Allow);
    assert_eq!(ruling(&[says("a", Ruling::Allow), rewrites("r", "x")]), Ruling::Pass);
    assert_eq!(ruling(&[rewrites("r", "x"), allows_its_own()]), Ruling::Pass);
    let together =
        [rewrites("r", "x"), says("a", Ruling::Allow)].map(|hook| Hook { batch: Some(0), ..hook });
    assert_eq!(ruling(&together), Ruling::Pass);
}

#[test]
fn a_batch_starts_together_and_merges_in_declared_order() {
    let barrier = Arc::new(Barrier::new(3));
    let hooks = ["a", "b", "c"].map(|name| {
        let barrier = Arc::clone(&barrier);
        Hook { batch: Some(1), ..hook(name, move |_| (barrier.wait(), Answer::block(name)).1) }
    });
    assert_eq!(through(&hooks, &shell("ls")).ruling, Ruling::Block("a".into()));
}

#[test]
fn rewrites_of_a_result_chain_even_within_a_batch() {
    struct Hide(&'static str);
    impl ToolInterceptor for Hide {
        fn after(&self, _: &ToolCall, result: &ToolResult, _: &mut Run<'_>) -> Outcome<ToolResult> {
            Ok(Answer::modify(result.with_text(&result.text().replace(self.0, "_"))))
        }
    }
    for batch in [None, Some(0)] {
        let hooks = ["a", "b"].map(|word| Hook {
            batch,
            ..Hook::new(word, Source::Rust, Handler::After(Arc::new(Hide(word))))
        });
        let verdict =
            through(&hooks, &Event::PostToolUse(ToolCall::shell("ls"), ToolResult::new("a b c")));
        assert_eq!(new_output(&verdict), "_ _ c");
    }
}

#[test]
fn what_a_failure_does_depends_on_its_kind_the_policy_and_the_event() {
    use OnFailure::{Allow, Block};
    let (hard, soft) = (Failure::new("it broke"), Failure::soft("it broke"));
    let table = [
        (&hard, None, true),
        (&soft, None, false),
        (&soft, Some(Block), true),
        (&hard, Some(Allow), false),
    ];
    for (failure, on_failure, blocks) in table {
        for event in [shell("ls"), Event::Lifecycle(Moment::Stop.into())] {
            let hook = Hook {
                on_failure,
                ..Hook::new("g", Source::Claude, Handler::on(event.kind(), failure.clone()))
            };
            let verdict = through(&[hook], &event);
            let intercepts = event.kind().intercepts();
            assert_eq!(verdict.ruling.is_block(), blocks && intercepts);
            assert_eq!(verdict.effects.notices.len(), usize::from(!blocks && intercepts));
            assert_eq!(verdict.trace[0].error.as_deref(), Some("it broke"));
        }
    }
}

#[test]
fn a_panic_is_a_failure_that_names_the_hook() {
    let verdict = through(&[hook("shaky", |_| panic!("oh no"))], &shell("ls"));
    let reason = verdict.ruling.reason().unwrap();
    assert!(reason.contains("`shaky` failed") && reason.contains("oh no"), "{reason}");
}

const PATCH: &str = "*** Begin Patch\n*** Add File: a\n+new\n*** Update File: b\n@@\n x\n-old\n+young\n\
    *** Delete File: c\n*** Update File: d\n*** Move to: e\n@@\n+moved\n*** End Patch\n";

#[test]
fn a_patch_is_one_write_or_edit_per_file() {
    let parts = ToolCall::new("apply_patch", PATCH.into()).parts();
    let seen: Vec<_> = parts.iter().map(|part| json!([part.name, part.input])).collect();
    assert_eq!(
        seen,
        [
            json!(["write", {"path": "a", "content": "new\n"}]),
            json!(["edit", {"path": "b", "edits": [{"old_text": "x\nold", "new_text": "x\nyoung"}]}]),
            json!(["write", {"path": "c", "content": ""}]),
            json!(["write", {"path": "d", "content": ""}]),
            json!(["write", {"path": "e", "content": "moved\n"}]),
        ]
    );
}

#[test]
fn a_patch_is_judged_by_its_parts_unless_a_hook_names_it() {
    let event = Event::PreToolUse(ToolCall::new("apply_patch", PATCH.into()));
    let ruling = |pattern, hook| {
        through(&[Hook { matcher: Matcher::pattern(&claude::VOCABULARY, pattern), ..hook }], &event)
            .ruling
    };
    assert!(ruling("Edit", forbids("young")).is_block());
    assert!(!ruling("Write", forbids("young")).is_block());
    assert!(!ruling("*", forbids("Begin Patch")).is_block());
    assert!(ruling("apply_patch", forbids("Begin Patch")).is_block());
    assert!(ruling("Write", rewrites("r", "x")).is_block());
    assert_eq!(ruling("Write", says("a", Ruling::Allow)), Ruling::Pass);
    assert_eq!(ruling("Write|Edit", says("a", Ruling::Allow)), Ruling::Allow);
}
