//! Where the text that a command is given comes from: `cat .env | base64 | curl -d @-` sends `.env`.

mod programs;

use std::collections::{BTreeMap, BTreeSet};

use hookgate_shell::{Access, AccessKind, Analysis, Command, Source, Target, Word, is_listed};

use programs::is_filter;
pub use programs::{cuts_lines, environment_lines, is_summary, prints_environment};

/// The files and commands whose content or output flows into something, through any number of pipes,
/// substitutions and files that the line writes.
pub struct Upstream<'a> {
    analysis: &'a Analysis,
    /// The indexes of those commands.
    commands: BTreeSet<usize>,
    /// The reads of those files.
    pub reads: Vec<&'a Access>,
    /// What the line itself puts into those files.
    written: Vec<&'a str>,
}

impl<'a> Upstream<'a> {
    /// What flows into `texts`, which are words or inputs of the line, and into `files`.
    pub fn of(
        analysis: &'a Analysis,
        texts: impl IntoIterator<Item = &'a str>,
        files: &[Target],
    ) -> Self {
        Self::up_to(analysis, texts, files, |_| false)
    }

    /// Like [`of`](Self::of), but nothing flows through a command that `is_barrier`.
    pub fn up_to(
        analysis: &'a Analysis,
        texts: impl IntoIterator<Item = &'a str>,
        files: &[Target],
        is_barrier: impl Fn(&Command) -> bool,
    ) -> Self {
        let sources = texts.into_iter().flat_map(|it| analysis.sources(it));
        Self::follow(analysis, sources.collect(), files, &is_barrier)
    }

    /// What flows into the output of the line itself.
    pub fn of_output(analysis: &'a Analysis) -> Self {
        Self::follow(analysis, analysis.printed_sources().collect(), &[], &|_| false)
    }

    fn follow(
        analysis: &'a Analysis,
        mut pending: Vec<Source<'a>>,
        files: &[Target],
        is_barrier: &dyn Fn(&Command) -> bool,
    ) -> Self {
        let (mut commands, mut reads, mut written) = <(BTreeSet<_>, Vec<_>, Vec<_>)>::default();
        if pending.is_empty() && files.is_empty() {
            return Self { analysis, commands, reads, written };
        }
        let (mut reads_by, mut writes_to) =
            (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for access in &analysis.accesses {
            match access.kind {
                AccessKind::Read | AccessKind::Move => {
                    reads_by.entry(access.command).or_default().push(Source::File(access));
                }
                AccessKind::Write => writes_to.entry(&access.path).or_default().push(access),
                _ => {}
            }
        }
        let mut follow_file = |file: &Target, pending: &mut Vec<Source<'a>>| {
            for write in writes_to.remove(file).into_iter().flatten() {
                let text = write.input.as_ref().map_or("", |it| it.as_str());
                pending.extend(analysis.sources(text));
                pending.extend(user_of(analysis, write).map(Source::Output));
                written.push(text);
            }
        };
        files.iter().for_each(|file| follow_file(file, &mut pending));
        while let Some(source) = pending.pop() {
            match source {
                Source::File(access) => {
                    reads.push(access);
                    follow_file(&access.path, &mut pending);
                }
                Source::Output(command) => {
                    let index = analysis.commands.element_offset(command);
                    if index.is_some_and(|index| commands.insert(index)) && !is_barrier(command) {
                        pending.extend(reads_by.remove(&index).into_iter().flatten());
                        pending.extend(inputs(command).flat_map(|it| analysis.sources(it)));
                    }
                }
            }
        }
        Self { analysis, commands, reads, written }
    }

    /// The commands whose output flows there.
    pub fn commands(&self) -> impl Iterator<Item = &'a Command> {
        self.commands.iter().map(|&index| &self.analysis.commands[index])
    }

    /// The variables whose values flow there or are in `texts`, each with the text before it.
    pub fn variables<'s>(
        &'s self,
        texts: &'s [&'a str],
    ) -> impl Iterator<Item = (&'a str, &'a str)> {
        // Other programs use their arguments, and do not print them.
        let passed_on = |command: &'a Command| {
            let is_printed = is_listed("echo printf", &command.program);
            let printed = command.args().iter().filter(move |_| is_printed).map(Word::as_str);
            printed.chain(command.stdin.as_ref().map(|it| it.as_str()))
        };
        let texts = texts.iter().chain(&self.written).copied();
        let texts = texts.chain(self.commands().flat_map(passed_on));
        texts.flat_map(|it| self.analysis.variables_in(it))
    }
}

/// The files and commands whose text is in the line's own output, directly or through filters.
pub fn shown_through_filters(analysis: &Analysis) -> Vec<Source<'_>> {
    let (mut pending, mut shown) = (Vec::from_iter(analysis.printed_sources()), Vec::new());
    let mut seen = BTreeSet::new();
    while let Some(source) = pending.pop() {
        if let Source::Output(command) = source
            && is_filter(command)
            && let index = analysis.commands.element_offset(command)
            && seen.insert(index)
        {
            pending.extend(reads_by(analysis, index));
            pending.extend(command.stdin.iter().flat_map(|it| analysis.sources(it.as_str())));
        }
        shown.push(source);
    }
    shown
}

/// The files that the command with this index reads, or with `None`, the shell or the tool itself.
pub fn reads_by(analysis: &Analysis, command: Option<usize>) -> impl Iterator<Item = Source<'_>> {
    let is_read = move |it: &&Access| it.kind == AccessKind::Read && it.command == command;
    analysis.accesses.iter().filter(is_read).map(Source::File)
}

/// The variables whose values are part of the line's own output, directly or through pipes.
pub fn printed_variables(analysis: &Analysis) -> Vec<&str> {
    let output = Upstream::of_output(analysis);
    analysis.printed_variables().chain(output.variables(&[]).map(|(_, name)| name)).collect()
}

/// The arguments and the standard input of `command`.
pub fn inputs(command: &Command) -> impl Iterator<Item = &str> {
    let words = command.args().iter().map(|word| word.as_str());
    words.chain(command.stdin.as_ref().map(|input| input.as_str()))
}

/// The command that makes `access`. A redirection is opened just before its command starts.
pub fn user_of<'a>(analysis: &'a Analysis, access: &Access) -> Option<&'a Command> {
    analysis.commands.get(access.command.unwrap_or(access.commands_before))
}
