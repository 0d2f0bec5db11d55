//! Whether `allow` rules let a call skip the agent's permission prompt.
//!
//! This is a list of what is understood. Each function returns the rule that vouches for one part
//! of the call, and a part that nothing vouches for ends the approval.

use std::path::Path;

use hookgate_core::{Tool, ToolCall};
use hookgate_platform::fs::resolve;
use hookgate_shell::{Access, AccessKind, Command, Origin, Place, Target, is_listed};

use crate::call::Call;
use crate::command::CommandPattern;
use crate::conditions::{self, Holds, Subject};
use crate::files::File;
use crate::matching::List;
use crate::path::PathPattern;
use crate::syntax::{Pattern, Specifier, Usage};
use crate::{Rule, tool};

/// The variables that a line may set. They change what programs print, and never what they run.
const HARMLESS_VARIABLES: &str = "CI NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE TERM COLORTERM \
    COLUMNS LINES LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME TZ \
    NODE_ENV RUST_LOG RUST_BACKTRACE RUST_TEST_THREADS CARGO_TERM_COLOR PYTHONUNBUFFERED \
    PYTHONDONTWRITEBYTECODE";

/// An `allow` rule that can be used.
#[derive(Clone, Copy)]
pub struct Allowing<'r> {
    /// Which of the lists it is in.
    pub list: usize,
    /// Its position there.
    index: usize,
    pub rule: &'r Rule,
    pattern: Pattern<'r>,
}

struct Approval<'a, 'r> {
    lists: &'a [List<'r>],
    call: &'a Call<'a>,
}

/// The rule that vouches for the first part of `call`, if the rules of `lists` vouch for all parts.
pub fn approve<'r>(lists: &[List<'r>], call: &Call<'_>) -> Option<Allowing<'r>> {
    let approval = Approval { lists, call };
    match call.tool.tool() {
        Some(Tool::Shell) => approval.of_line(),
        Some(Tool::Read | Tool::Grep | Tool::Glob | Tool::Write | Tool::Edit | Tool::Patch) => {
            approval.of_files().or_else(|| approval.of_tool())
        }
        _ => approval.of_tool(),
    }
}

impl<'r> Approval<'_, 'r> {
    fn of_line(&self) -> Option<Allowing<'r>> {
        let Call { tool, cx, analysis, .. } = self.call;
        let is_harmless = |name: &String| is_listed(HARMLESS_VARIABLES, name);
        let is_understood = analysis.unclear.is_empty()
            && analysis.assigned.iter().all(is_harmless)
            && analysis.commands.iter().all(|it| it.env.iter().all(|(name, _)| is_harmless(name)))
            && (tool.cwd().is_none() || self.is_in_project(&Target::of(&cx.cwd_of(tool))))
            && !leaves_sandbox(tool);
        let mut redirections = analysis.accesses.iter().filter(|it| it.command.is_none());
        // After a `cd` that may not have happened, a path may start in either folder.
        let knows_its_folders = match self.call.skippable_cds().count() {
            0 => true,
            1 => redirections.clone().next().is_none(),
            _ => false,
        };
        if !is_understood
            || !knows_its_folders
            || !redirections.all(|access| self.may_redirect(access))
        {
            return None;
        }

        let mut first = None;
        // For each command, how many of its first words a rule spells out.
        let mut spelled_out = Vec::new();
        for (index, command) in analysis.commands.iter().enumerate() {
            let words = match command.origin {
                Origin::OtherNameOf(other) => self.inherited_words(command, other, &spelled_out),
                Origin::StartedBy(wrapper)
                    if let words @ 1.. = self.inherited_words(command, wrapper, &spelled_out) =>
                {
                    words
                }
                _ if self.is_cd_in_project(command) => 0,
                _ => {
                    let (allowing, pattern) = self.of_command(index)?;
                    first.get_or_insert(allowing);
                    pattern.literal_words()
                }
            };
            spelled_out.push(words);
        }
        first
    }

    fn of_command(&self, index: usize) -> Option<(Allowing<'r>, CommandPattern<'r>)> {
        let command = &self.call.analysis.commands[index];
        self.rules().find_map(|it| {
            let Specifier::Command(text) = it.pattern.specifier else { return None };
            let pattern = CommandPattern::new(text);
            (pattern.matches_as_written(command)
                && tool::is_named(it.pattern.tool, self.call.tool)
                && self.holds(it, Subject::Command(index)))
            .then_some((it, pattern))
        })
    }

    /// How many words of `command` the rule for its wrapper spells out. `Bash(uv run pytest *)`
    /// vouches for `pytest`, and `Bash(uv run *)` for nothing that `uv` starts.
    fn inherited_words(&self, command: &Command, wrapper: usize, spelled_out: &[usize]) -> usize {
        let outer = &self.call.analysis.commands[wrapper].words;
        let before = outer.strip_suffix(&command.words[..]).map_or(usize::MAX, <[_]>::len);
        spelled_out[wrapper].saturating_sub(before)
    }

    fn is_cd_in_project(&self, command: &Command) -> bool {
        let [program, folder] = &command.words[..] else { return false };
        let is_in_project = |path: &str| {
            !path.starts_with('-')
                && !climbs_back(path)
                && self.is_in_project(&command.cwd.join(path))
        };
        program.spelling() == "cd"
            && command.place == Place::Here
            && folder.known().is_some_and(is_in_project)
    }

    /// A line may read any file of the project through `<`. All else needs a rule.
    fn may_redirect(&self, access: &Access) -> bool {
        let reads_project = access.kind == AccessKind::Read
            && !climbs_back(&access.spelling)
            && self.is_in_project(&access.path);
        let is_socket = access.path.may_be_within(Path::new("/dev"));
        access.place == Place::Here
            && !is_socket
            && (reads_project || self.of_file(access).is_some())
    }

    fn of_files(&self) -> Option<Allowing<'r>> {
        let mut rules = self.call.analysis.accesses.iter().map(|access| self.of_file(access));
        let first = rules.next()?;
        first.filter(|_| rules.all(|rule| rule.is_some()))
    }

    /// A rule that covers the file, both as it is named and where its links lead.
    fn of_file(&self, access: &Access) -> Option<Allowing<'r>> {
        let named = access.path.exact().filter(|_| !climbs_back(&access.spelling))?;
        // What is still a link leads to a file that does not exist yet, anywhere.
        let real = Some(resolve(named)).filter(|real| !real.is_symlink())?;
        let file =
            |path| File { path, is_tree: access.recursive, is_removed: false, command: None };
        let files = [file(named.into()), file(real)];
        self.rules().find(|&it| {
            let Specifier::Path(usage, text) = it.pattern.specifier else { return false };
            let list = self.lists[it.list];
            let pattern = text.map(|text| PathPattern::narrow(text, list.workspace, self.call.cx));
            let covers = |file: &File| {
                pattern.as_ref().is_none_or(|pattern| pattern.covers(&file.path, file.is_tree))
                    && !list.excepts(it.index, usage, file, self.call)
                    && self.holds(it, Subject::File(file))
            };
            let for_every_tool = if usage == Usage::Read { "Read" } else { "Edit" };
            usage.covers(access)
                && !text.is_some_and(|text| text.starts_with('!'))
                && (it.pattern.tool == for_every_tool || self.is_only(it.pattern.tool))
                && files.iter().all(covers)
        })
    }

    fn of_tool(&self) -> Option<Allowing<'r>> {
        let call = self.call.tool;
        self.rules().find(|&it| {
            let matches = match it.pattern.specifier {
                Specifier::Any => true,
                Specifier::Domain(host) => {
                    let hosts = tool::hosts(call);
                    !hosts.is_empty() && hosts.iter().all(|it| tool::is_host(host, it))
                }
                Specifier::MainArgument(text) => tool::has_main_argument(text, call),
                Specifier::Command(_) | Specifier::Path(..) | Specifier::Argument(..) => false,
            };
            matches && self.is_only(it.pattern.tool) && self.holds(it, Subject::Call)
        })
    }

    /// Whether the call is of that tool and does nothing else, as a patch may.
    fn is_only(&self, name: &str) -> bool {
        let call = self.call.tool;
        match call.tool() {
            Some(Tool::Patch) => name == call.name,
            // An alias may be the name of another server's tool.
            None if call.is_mcp() => tool::covers(name, &call.name),
            _ => tool::is_named(name, call),
        }
    }

    fn rules(&self) -> impl Iterator<Item = Allowing<'r>> {
        self.lists.iter().enumerate().flat_map(|(list, &List { rules, .. })| {
            rules.iter().enumerate().filter_map(move |(index, rule)| {
                let pattern = Pattern::parse(rule.text()).ok().filter(Pattern::can_allow)?;
                // An unknown key may be a misspelled condition.
                let is_sound = rule.details().is_none_or(|details| details.unknown.is_empty());
                is_sound.then_some(Allowing { list, index, rule, pattern })
            })
        })
    }

    fn holds(&self, allowing: Allowing<'_>, subject: Subject<'_>) -> bool {
        conditions::hold(allowing.rule, subject, self.call) == Holds::Yes
    }

    fn is_in_project(&self, target: &Target) -> bool {
        target.exact().is_some_and(|path| resolve(path).starts_with(&self.call.cx.project))
    }
}

/// Whether `path` has `..` after a name. If that name is a link, the path is not what it looks like.
fn climbs_back(path: &str) -> bool {
    path.split('/').skip_while(|name| matches!(*name, "." | "..")).any(|name| name.contains(".."))
}

/// Whether the call asks to run outside the agent's sandbox, which no rule about commands grants.
fn leaves_sandbox(call: &ToolCall) -> bool {
    call.input.iter().any(|(key, value)| key.to_lowercase().contains("sandbox") && value != false)
}
