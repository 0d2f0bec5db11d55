//! The ways to write one command. `/usr/bin/git -C . push` is also `git push`.

use hookgate_shell::{AccessKind, Analysis, Command, Origin, Word, is_listed, usual_name};

/// How many words may be options and their values, before an operand or a script.
const MAX_GLOBAL_WORDS: usize = 12;
/// Programs whose quoted arguments are messages or patterns.
const TAKE_PROSE: &str = "git gh glab echo printf grep rg";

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
            all[by].add_started(&analysis.commands[by], command);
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
        let (path, rest) = (invocation.path.join(" "), invocation.args);
        let mut texts = vec![
            as_written(command),
            command.to_string(),
            joined(program, args),
            joined(&path, rest),
        ];
        texts.extend(possible_operands(rest).map(|at| joined(&path, &rest[at..])));
        texts.dedup();
        if is_listed(TAKE_PROSE, program) {
            hide_quoted_options(&mut texts, args);
        }
        Self { texts, passes_arguments_on: program == "python" }
    }

    /// `sudo -u app /bin/rm a` is `sudo rm a` too.
    fn add_started(&mut self, wrapper: &Command, started: &Command) {
        let start = format!("{} {}", wrapper.invocation().path.join(" "), started.program);
        self.texts.push(joined(&start, started.args()));
        self.passes_arguments_on = true;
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

/// In `git commit -m 'Drop --force'`, `--force` is only data. It gets a dash that no rule has.
fn hide_quoted_options(texts: &mut [String], args: &[Word]) {
    let quoted = args.iter().filter(|arg| arg.as_str().contains(" -"));
    for prose in quoted.take(MAX_GLOBAL_WORDS).map(Word::to_string) {
        let hidden = prose.replace(" -", " \u{2010}");
        texts.iter_mut().for_each(|text| *text = text.replace(&prose, &hidden));
    }
}

/// Where the first operand may be after leading options, as it is not known which take a value.
fn possible_operands(args: &[Word]) -> impl Iterator<Item = usize> {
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
