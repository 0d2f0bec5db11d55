//! Commands whose harm shows only in what they are given: a manifest, a listing or a saved plan.

use hookgate_shell::{Command, Source, Word, is_listed};

use super::line::Line;

/// The kinds of Kubernetes objects that hold data or other objects, as manifests and `get` name them.
const KINDS: &str = "Namespace PersistentVolume PersistentVolumeClaim CustomResourceDefinition";
const RESOURCES: &str =
    "ns namespace namespaces pv pvc persistentvolumes persistentvolumeclaims crd crds";

/// Whether a `kubectl delete` with these arguments gets such an object from a manifest, or from
/// the output of a `kubectl get`.
pub fn deletes_holder(line: &Line, command: &Command, args: &[Word]) -> bool {
    let declares = |text: &str| {
        let mut kinds = text.lines().filter_map(|line| line.strip_prefix("kind:"));
        kinds.any(|kind| is_listed(KINDS, kind.trim()))
    };
    let lists = |source| match source {
        Source::Output(lister) => {
            lister.subcommand() == Some("get")
                && lister
                    .invocation()
                    .args
                    .first()
                    .is_some_and(|it| is_listed(RESOURCES, it.as_str()))
        }
        Source::File(_) => false,
    };
    line.texts(command, args, "yaml yml").iter().any(|text| declares(text))
        || args.first().is_some_and(|first| line.analysis.sources(first.as_str()).any(lists))
}

/// Whether an `apply` with these arguments carries out a plan that the line makes with `-destroy`.
pub fn applies_destroying_plan(line: &Line, args: &[Word]) -> bool {
    let Some(plan) = args.last().map(Word::as_str) else { return false };
    line.analysis.commands.iter().any(|planner| {
        let mut args = planner.args().iter().map(|arg| arg.as_str().trim_start_matches('-'));
        args.clone().any(|arg| arg == "destroy")
            && planner.subcommand() == Some("plan")
            && args.any(|arg| arg.trim_start_matches("out=") == plan)
    })
}
