//! The files that a line runs as code, which trust pins.

use std::path::PathBuf;

use crate::{AccessKind, Command, Environment, Error, Origin, Place, Word, analyze};

/// The code that a line runs, besides installed programs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Executed {
    /// Each file that it runs, once for each spelling.
    pub files: Vec<ExecutedFile>,
    /// What each argument and each of the line's variables stands for if it is a path. A wrapper
    /// may run one of them. Also the folder in which a pattern finds files to run.
    pub arguments: Vec<ExecutedFile>,
    /// The commands that run code which no path in the line names, such as `npm run lint`.
    pub indirect: Vec<String>,
}

/// A file that is run as a program or a script.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ExecutedFile {
    /// Absolute and folded. It need not exist.
    pub path: PathBuf,
    /// The word exactly as it stands in the source. Empty for the candidates of `python -m`.
    pub spelling: String,
}

/// The code that `line` runs.
pub fn executed(line: &str, environment: &Environment) -> Result<Executed, Error> {
    fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
        if !list.contains(&item) {
            list.push(item);
        }
    }

    let analysis = analyze(line, environment)?;
    let mut executed = Executed::default();
    for access in analysis.local_accesses().filter(|access| access.kind == AccessKind::Execute) {
        let spelling = access.spelling.clone();
        if let Some(folder) = access.path.base().filter(|_| access.path.exact().is_none()) {
            add(
                &mut executed.arguments,
                ExecutedFile { path: folder.into(), spelling: String::new() },
            );
        }
        match (access.path.exact(), access.command) {
            (Some(path), _) => {
                add(&mut executed.files, ExecutedFile { path: path.into(), spelling })
            }
            (None, Some(by)) => add(&mut executed.indirect, analysis.commands[by].to_string()),
            (None, None) => add(&mut executed.indirect, spelling),
        }
    }
    let is_started_here = |command: &&Command| {
        command.place == Place::Here && !matches!(command.origin, Origin::OtherNameOf(_))
    };
    let started = analysis.commands.iter().filter(is_started_here);
    for command in started {
        if runs_project_code(command) {
            add(&mut executed.indirect, command.to_string());
        }
        let words = command.args().iter().chain(command.env.iter().map(|(_, value)| value));
        for file in words.filter_map(|word| as_path(word, command)) {
            add(&mut executed.arguments, file);
        }
    }
    if analysis.malformed {
        add(&mut executed.indirect, line.to_owned());
    }
    Ok(executed)
}

/// The path that `word` stands for, or the value of it in `--script=PATH` or `-IPATH`.
fn as_path(word: &Word, command: &Command) -> Option<ExecutedFile> {
    let (mut text, mut spelling) = (word.known()?, word.spelling());
    if text.starts_with('-') {
        let start = |word: &str| word.find('=').map_or("-I".len(), |at| at + 1);
        (text, spelling) = (text.get(start(text)..)?, spelling.get(start(spelling)..)?);
    }
    let path = command.cwd.join(text).exact()?.into();
    (!text.is_empty()).then(|| ExecutedFile { path, spelling: spelling.into() })
}

/// Whether the program finds code to run by itself: in a build file, a config or `node_modules`.
fn runs_project_code(command: &Command) -> bool {
    let args = || command.args().iter().map(|word| word.as_str());
    let subcommand = args().find(|arg| !arg.starts_with(['-', '+'])).unwrap_or_default();
    let names_script = || args().any(crate::programs::is_script_name);
    match crate::invocation::usual_name(&command.program) {
        "" => command.words.first().is_some_and(|word| !word.as_str().contains('/')),
        "npm" | "pnpm" | "yarn" | "make" | "just" | "task" | "rake" | "mage" | "ninja"
        | "cmake" | "bazel" | "gradle" | "mvn" | "sbt" | "ant" | "mix" | "composer" | "bundle"
        | "pytest" | "tox" | "nox" | "invoke" | "pre-commit" | "prek" | "lefthook" | "husky"
        | "lint-staged" | "jest" | "vitest" | "mocha" | "eslint" | "turbo" | "nx" | "gulp"
        | "grunt" | "rspec" | "phpunit" | "mise" | "direnv" => true,
        "npx" | "bunx" | "pnpx" | "bun" | "poetry" | "pipenv" | "pdm" | "hatch" => !names_script(),
        "cargo" => !matches!(subcommand, "fmt" | "metadata" | "tree" | ""),
        "go" => matches!(subcommand, "run" | "test" | "generate" | "tool") && !names_script(),
        "deno" => matches!(subcommand, "task" | "test"),
        "dotnet" | "swift" | "zig" => matches!(subcommand, "run" | "test" | "build"),
        "python" => args().any(|arg| arg == "-m") && matches!(subcommand, "pytest" | "unittest"),
        "node" => args().any(|arg| matches!(arg, "--run" | "--test")),
        _ => false,
    }
}
