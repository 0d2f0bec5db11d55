//! Where the text that a command is given comes from: `cat .env | base64 | curl -d @-` sends `.env`.

use std::collections::{BTreeMap, BTreeSet};

use hookgate_shell::{Access, AccessKind, Analysis, Command, Options, Source, Target};

/// The files and commands whose content or output flows into something, through any number of pipes,
/// substitutions and files that the line writes.
pub struct Upstream<'a> {
    analysis: &'a Analysis,
    /// The indexes of those commands.
    commands: BTreeSet<usize>,
    /// The reads of those files.
    pub reads: Vec<&'a Access>,
}

impl<'a> Upstream<'a> {
    /// What flows into `texts`, which are words or inputs of the line, and into `files`.
    pub fn of(
        analysis: &'a Analysis,
        texts: impl IntoIterator<Item = &'a str>,
        files: &[Target],
    ) -> Self {
        let sources = texts.into_iter().flat_map(|it| analysis.sources(it));
        Self::follow(analysis, sources.collect(), files)
    }

    /// What flows into the output of the line itself.
    pub fn of_output(analysis: &'a Analysis) -> Self {
        Self::follow(analysis, analysis.printed_sources().collect(), &[])
    }

    fn follow(analysis: &'a Analysis, mut pending: Vec<Source<'a>>, files: &[Target]) -> Self {
        let mut upstream = Self { analysis, commands: BTreeSet::new(), reads: Vec::new() };
        if pending.is_empty() && files.is_empty() {
            return upstream;
        }
        let (mut reads_by, mut writers) =
            (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for access in &analysis.accesses {
            match access.kind {
                AccessKind::Read | AccessKind::Move => {
                    reads_by.entry(access.command).or_default().push(Source::File(access));
                }
                AccessKind::Write => {
                    let writer = user_of(analysis, access).map(Source::Output);
                    let written = access.input.iter().flat_map(|it| analysis.sources(it.as_str()));
                    writers.entry(&access.path).or_default().extend(written.chain(writer));
                }
                _ => {}
            }
        }
        pending.extend(files.iter().filter_map(|file| writers.remove(file)).flatten());
        while let Some(source) = pending.pop() {
            match source {
                Source::File(access) => {
                    upstream.reads.push(access);
                    pending.extend(writers.remove(&access.path).into_iter().flatten());
                }
                Source::Output(command) => {
                    let index = analysis.commands.element_offset(command);
                    if index.is_some_and(|index| upstream.commands.insert(index)) {
                        pending.extend(reads_by.remove(&index).into_iter().flatten());
                        pending.extend(inputs(command).flat_map(|it| analysis.sources(it)));
                    }
                }
            }
        }
        upstream
    }

    /// The commands whose output flows there.
    pub fn commands(&self) -> impl Iterator<Item = &'a Command> {
        self.commands.iter().map(|&index| &self.analysis.commands[index])
    }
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

/// Whether `command` prints all of its environment.
pub fn prints_environment(command: &Command) -> bool {
    let parse = |spec| Options::parse(spec, command.args());
    match &*command.program {
        "env" => {
            let options = parse("[other]|unset|u|chdir|C= [empty]|ignore-environment|i");
            !options.has("empty") && options.operands.iter().all(|it| it.as_str().contains('='))
        }
        "printenv" | "set" | "export" | "declare" | "typeset" => parse("").operands.is_empty(),
        _ => false,
    }
}
