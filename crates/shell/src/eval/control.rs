//! Lists, chains, pipelines, branches and loops.

use std::collections::BTreeSet;
use std::mem;

use super::state::{ARGUMENTS, items};
use super::{Result, Shell};
use crate::Why;
use crate::syntax::{Link, Node, RawWord};

/// How a command is taken to end. Only tests are expected to fail: after `cd build`, a line is in
/// `build`, unless the disk [has no such folder](super::failed_cd). What follows `||` is still
/// followed, but leaves no trace after a success.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Success,
    Either,
}

impl Shell<'_> {
    pub fn run(&mut self, node: &Node) -> Result<Status> {
        self.budget.spend(0)?;
        self.merge_failed_cds()?;
        match node {
            Node::Simple(words, redirects) => self.simple(words, redirects),
            Node::List(nodes) => nodes.iter().try_fold(Status::Success, |_, node| self.run(node)),
            Node::Chain(first, others) => self.chain(first, others),
            Node::Pipeline(stages) => self.pipeline(stages),
            Node::Not(node) => self.nested(|shell| shell.condition(node)).map(|_| Status::Either),
            Node::Group(node) => self.nested(|shell| shell.run(node)),
            Node::Subshell(node) => self.nested(|shell| shell.subshell(|shell| shell.run(node))),
            Node::Branches(branches) => self.nested(|shell| shell.branches(branches)),
            Node::Loop(round) => {
                let before = self.state.clone();
                let status = self.run(round)?;
                // A second round sees the values of the first as well as those from before it.
                if self.state.has_changed_from(&before) { self.run(round) } else { Ok(status) }
            }
            Node::For { name, words, body } => {
                self.nested(|shell| shell.for_each(name, words.as_deref(), body))
            }
            Node::Test(words) => {
                self.note_unclear(Why::Construct, words.first().map_or("", |word| word.source));
                self.expand_all(words).map(|_| Status::Either)
            }
            Node::Function { name, body } => self.define(name, body).map(|()| Status::Success),
            Node::Redirected(node, redirects) => {
                let streams = self.each_choice(|shell| shell.open(redirects))?;
                self.any_of(streams, |shell, streams| {
                    shell.with_streams(streams, |shell| shell.run(node))
                })
            }
        }
    }

    /// Does `work` for each of `cases` from the same state, as if any one of them happened.
    pub fn any_of<T>(
        &mut self,
        mut cases: Vec<T>,
        work: impl Fn(&mut Self, T) -> Result<Status>,
    ) -> Result<Status> {
        let Some(last) = cases.pop() else { return Ok(Status::Success) };
        let mut ends = Vec::new();
        for case in cases {
            let start = self.state.clone();
            work(self, case)?;
            ends.push(mem::replace(&mut self.state, start));
        }
        let status = work(self, last)?;
        ends.into_iter().try_for_each(|end| self.merge(end))?;
        Ok(status)
    }

    fn condition(&mut self, node: &Node) -> Result<Status> {
        self.as_condition(|shell| shell.run(node))
    }

    fn chain(&mut self, first: &Node, others: &[(Link, Node)]) -> Result<Status> {
        // A state that is kept has to be copied at its next change, so it is kept only for an `||`.
        let has_or = others.iter().any(|(link, _)| *link == Link::Or);
        let mut before = has_or.then(|| self.state.clone());
        let mut status = self.condition(first)?;
        // The states in which a test has failed, which skip ahead to the next `||`.
        let mut failed = Vec::new();
        for (index, (link, node)) in others.iter().enumerate() {
            // `set -e` applies only to the last command. Even so, it does not make `make && cd out`
            // safe: if `make` fails, the shell goes on in the old folder.
            let may_be_skipped = *link == Link::And && matches!(node, Node::Simple(..));
            let is_condition = index + 1 < others.len() || may_be_skipped;
            let run = if is_condition { Self::condition } else { Self::run };
            let after = self.state.clone();
            failed.append(&mut self.failed_cds);
            if *link == Link::And {
                failed.extend((status == Status::Either).then(|| after.clone()));
                before = has_or.then_some(after);
                status = run(self, node)?;
                continue;
            }
            let is_expected = status == Status::Either || !failed.is_empty();
            self.state = before.clone().unwrap_or_default();
            failed.drain(..).try_for_each(|state| self.merge(state))?;
            if is_expected {
                status = run(self, node)?;
                self.merge(after)?;
            } else {
                self.capture(|shell| run(shell, node))?;
                self.state = after;
                self.failed_cds.clear();
            }
        }
        let status = if failed.is_empty() { status } else { Status::Either };
        failed.into_iter().try_for_each(|state| self.merge(state))?;
        Ok(status)
    }

    fn pipeline(&mut self, stages: &[Node]) -> Result<Status> {
        let mut piped = (Status::Success, self.stdin.clone());
        for stage in stages {
            let run = |shell: &mut Self| shell.subshell(|shell| shell.run(stage));
            piped = self.fed(piped.1, |shell| shell.capture(run))?;
        }
        self.print(piped.1);
        Ok(piped.0)
    }

    fn branches(&mut self, branches: &[(Option<Node>, Node)]) -> Result<Status> {
        let mut ends = Vec::new();
        // In a substitution, what each branch prints is one of its values.
        let printing = self.choice.is_open.then(|| self.choose(branches.len()));
        for (index, (condition, body)) in branches.iter().enumerate() {
            if let Some(condition) = condition {
                self.condition(condition)?;
            }
            let untaken = self.failed_cds.drain(..).next().unwrap_or_else(|| self.state.clone());
            match printing.is_none_or(|printing| printing == index) {
                true => _ = self.run(body)?,
                false => _ = self.capture(|shell| shell.run(body))?,
            }
            if condition.is_some() {
                ends.push(mem::replace(&mut self.state, untaken));
            }
        }
        ends.into_iter().try_for_each(|end| self.merge(end))?;
        Ok(Status::Success)
    }

    fn for_each(&mut self, name: &str, words: Option<&[RawWord]>, body: &Node) -> Result<Status> {
        let lists = self.each_choice(|shell| match words {
            Some(words) => Ok(shell.expand_all(words)?.into_iter().map(|w| w.value).collect()),
            None => Ok(items(&shell.variable(ARGUMENTS)).map(String::from).collect::<Vec<_>>()),
        })?;
        if lists.iter().all(Vec::is_empty) {
            self.note_unclear(Why::Construct, "a loop over nothing");
        }
        let has_exited = self.state.has_exited;
        let mut seen = BTreeSet::new();
        for value in lists.iter().flatten().filter(|value| seen.insert(*value)) {
            self.assign_value(name, value)?;
            self.run(body)?;
            self.state.has_exited = has_exited;
        }
        Ok(Status::Success)
    }
}
