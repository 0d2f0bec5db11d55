//! Rules in a plan.
//!
//! The rules of one file run as one hook, so that hundreds of them cost an event next to nothing.
//! Each is listed by itself too, since `list`, `try` and `disable` know it by its own name.

use std::path::Path;
use std::sync::Arc;

use hookgate_rules::{Action, Permissions, Policy, Rule};

use super::{Layer, Planned, Planner, Scope, Standing};
use crate::trust::Workspace;
use crate::{Disabled, EventKind, Failure, Handler, Hook, Source};

/// One rule of a [`Plan`](crate::Plan).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PlannedRule {
    /// The list that it is in.
    pub action: Action,
    /// The rule.
    pub rule: Rule,
    /// Its name, origin and whether it applies. The hook inside is a placeholder for listings, and
    /// never runs.
    pub planned: Planned,
}

impl Planner<'_> {
    /// Puts the rules of each scope before its hooks, and returns those that apply.
    pub(super) fn add_rules(
        &mut self,
        layers: &[Layer],
        workspaces: &[Workspace],
        disabled: &Disabled,
    ) -> Arc<[Policy]> {
        let of_workspaces = (workspaces.iter())
            .filter_map(|it| Some((Scope::Workspace(it.root().into()), it.permissions()?)));
        let of_layers =
            layers.iter().filter_map(|it| Some((it.scope.clone(), &it.summary()?.permissions)));
        let mut files: Vec<_> = of_layers.chain(of_workspaces).collect();
        files.retain(|(_, permissions)| !permissions.is_empty());
        let policies: Arc<[_]> =
            files.iter().map(|(scope, rules)| self.policy(rules, scope, disabled)).collect();

        for (index, (scope, _)) in files.into_iter().enumerate() {
            let mut hooks = self.plan.hooks.iter();
            let first = hooks.position(|other| !runs_before(other, &scope));
            let planned = Planned {
                file: Some(policies[index].file.clone()),
                ..Planned::new(hookgate_rules::hook(policies.clone(), index), scope)
            };
            self.plan.hooks.insert(first.unwrap_or(self.plan.hooks.len()), planned);
        }
        policies
    }

    /// Lists the rules that wait for approval.
    pub(super) fn add_unapproved_rules(
        &mut self,
        present: &Permissions,
        approved: &Permissions,
        scope: &Scope,
    ) {
        for (action, rule) in present.rules() {
            if !approved.rules().any(|other| other == (action, rule)) {
                self.list_rule(action, rule, scope, Standing::Unapproved);
            }
        }
    }

    /// Returns a policy of the rules that are not disabled, and adds rules to `plan.rules`: all of
    /// them for a listing, or else only those disabled by name, which the user gets a notice about.
    fn policy(&mut self, rules: &Arc<Permissions>, scope: &Scope, disabled: &Disabled) -> Policy {
        let are_all_off = disabled.covers_name(hookgate_rules::HOOK, scope);
        let is_off = |rule: &Rule| are_all_off || disabled.covers_name(rule.name(), scope);
        for (action, rule) in rules.rules() {
            if self.is_listing || (!are_all_off && is_off(rule)) {
                let standing = if is_off(rule) { Standing::Disabled } else { Standing::Active };
                self.list_rule(action, rule, scope, standing);
            }
        }
        let mut permissions = rules.clone();
        if !disabled.is_empty() {
            Arc::make_mut(&mut permissions).retain(|rule| !is_off(rule));
        }
        let workspace = scope.workspace().map(Into::into);
        Policy { permissions, file: self.file_of(scope), workspace }
    }

    fn list_rule(&mut self, action: Action, rule: &Rule, scope: &Scope, standing: Standing) {
        let never_run = Handler::on(EventKind::PreToolUse, Failure::new("it is only listed"));
        let hook = Hook::new(rule.name(), Source::Rule, never_run);
        let planned = Planned {
            standing,
            file: Some(self.file_of(scope)),
            ..Planned::new(hook, scope.clone())
        };
        self.plan.rules.push(PlannedRule { action, rule: rule.clone(), planned });
    }

    fn file_of(&self, scope: &Scope) -> Arc<Path> {
        scope.hooks_file(&self.setup.store).into()
    }
}

/// Whether `hook` belongs to a scope that runs before `scope`. Plugins run after all scopes, except
/// for the organisation's plugins.
fn runs_before(hook: &Planned, scope: &Scope) -> bool {
    let is_outer = |inner: &Path| {
        hook.scope.workspace().is_none_or(|outer| outer != inner && inner.starts_with(outer))
    };
    match hook.scope {
        Scope::Organisation => *scope != Scope::Organisation,
        _ => hook.hook.source != Source::Plugin && scope.workspace().is_some_and(is_outer),
    }
}
