//! The ways to write one command. `/usr/bin/git -C . push` is also `git push`.

use hookgate_shell::{AccessKind, Analysis, Command, Origin, Word, usual_name};

/// How many words may be options and their values, before a subcommand or a script.
const MAX_GLOBAL_WORDS: usize = 12;

/// One command of a line, written out for matching.
#[derive(Debug, Default)]
pub struct Forms {
    /// Each way to write it, with single spaces between the words.
    pub texts: Vec<String>,
    /// Whether some of its arguments may belong to a script or a command that it starts.
    pub passes_arguments_on: bool,
}

/// The forms of each command of `analysis`.
pub fn of_commands(analysis: &Analysis) -> Vec<Forms> {
    let mut all: Vec<_> = analysis.commands.iter().map(Forms::new).collect();
    for command in &analysis.commands {
        if let Origin::StartedBy(by) | Origin::OtherNameOf(by) = command.origin {
            all[by].passes_arguments_on = true;
        }
    }
    for script in analysis.accesses.iter().filter(|access| access.kind == AccessKind::Execute) {
        if let Some(by) = script.command {
            all[by].add_script(&analysis.commands[by], &script.spelling);
        }
    }
    all
}

impl Forms {
    fn new(command: &Command) -> Self {
        let (program, args) = (usual_name(&command.program), command.args());
        let invocation = command.invocation();
        let mut texts = vec![
            as_written(command),
            command.to_string(),
            joined(program, args),
            joined(&invocation.path.join(" "), invocation.args),
        ];
        if invocation.path.len() == 1 {
            texts.extend(possible_subcommands(args).map(|at| joined(program, &args[at..])));
        }
        texts.dedup();
        Self { texts, passes_arguments_on: program == "python" }
    }

    /// `python3 ./manage.py flush` is `python manage.py flush`, and `manage.py flush` too.
    fn add_script(&mut self, command: &Command, spelling: &str) {
        let args = command.args();
        let mut candidates = args.iter().take(MAX_GLOBAL_WORDS);
        if let Some(at) = candidates.position(|word| word.spelling() == spelling) {
            let script = joined(file_name(&args[at].to_string()), &args[at + 1..]);
            self.texts.extend([format!("{} {script}", usual_name(&command.program)), script]);
            self.passes_arguments_on = true;
        }
    }
}

/// Where the subcommand may be after leading options, if it is not known which of them take a value.
fn possible_subcommands(args: &[Word]) -> impl Iterator<Item = usize> {
    let is_option = |at: usize| args[at].as_str().starts_with('-');
    let may_be_value =
        move |at: usize| at > 0 && is_option(at - 1) && !args[at - 1].as_str().contains('=');
    (1..args.len().min(MAX_GLOBAL_WORDS))
        .take_while(move |&at| is_option(at - 1) || may_be_value(at - 1))
        .filter(move |&at| !is_option(at))
}

/// Its words as they stand in the line, quotes and all.
pub fn as_written(command: &Command) -> String {
    command.words.iter().map(Word::spelling).collect::<Vec<_>>().join(" ")
}

pub fn joined(program: &str, args: &[Word]) -> String {
    args.iter().fold(program.to_owned(), |words, arg| words + " " + &arg.to_string())
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
