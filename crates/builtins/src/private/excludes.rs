//! The files that `--exclude` leaves out of a copy, an archive or an upload.
//!
//! Each program has its own rules: `.env` leaves `web/.env` out for tar, but not for zip. In doubt,
//! a file is not left out.

use std::path::{Path, PathBuf};

use hookgate_platform::fs::canonicalize;
use hookgate_rules::wildcard;
use hookgate_shell::{Command, Options, Word};

use super::patterns::{compile, is_matched};

/// In these, `unsure` is an option that may take an exclude back.
const RSYNC: &str = "exclude= include= relative|R [unsure]|filter|f|include-from= [unsure]|F \
    [other]|rsh|e=";
const TAR: &str = "exclude= directory|C= [unsure]|anchored|no-wildcards|no-wildcards-match-slash \
    [other]|file|f|exclude-from|X|use-compress-program|I|owner|group|transform=";

/// What one command leaves out.
#[derive(Clone)]
pub struct Excludes {
    syntax: Syntax,
    globs: Vec<String>,
    /// Each path that the command is given, and the name by which it matches that path.
    sources: Vec<(PathBuf, PathBuf)>,
}

/// How a glob is matched with the name of a file or folder.
#[derive(Clone)]
enum Syntax {
    /// With its end, or with all of it if the glob starts with `/`.
    Rsync { includes: Vec<String> },
    /// With its end. A `*` matches `/` too.
    Tar,
    /// With all of a file's name. A `*` matches `/` too.
    Zip,
    /// With the end of its absolute path.
    Other,
}

impl Excludes {
    /// The excludes in the arguments of `command`.
    pub fn of(command: &Command) -> Self {
        let (args, mut cwd) = (command.args(), command.cwd.clone());
        let (syntax, options) = match command.program.as_str() {
            "rsync" => {
                let options = Options::parse(RSYNC, args);
                // `a/***` stands for the folder and all that is in it.
                let includes = options.values("include").map(Word::to_string);
                let includes =
                    includes.flat_map(|it| ["", "/**"].map(|end| it.replace("/***", end)));
                (Syntax::Rsync { includes: includes.collect() }, options)
            }
            "tar" => (Syntax::Tar, tar_options(args)),
            "zip" => (Syntax::Zip, Options::parse("", args)),
            "diff" | "gsutil" | "gcloud" => (Syntax::Other, Options::parse("exclude|x=", args)),
            _ => (Syntax::Other, Options::parse("exclude=", args)),
        };
        let words: Vec<_> = match syntax {
            _ if options.has("unsure") => Vec::new(),
            Syntax::Zip => zip_excludes(args).collect(),
            _ => options.values("exclude").collect(),
        };
        // The shell replaces an unquoted glob with file names, unless it is part of `--exclude=…`.
        let words = words.into_iter().filter(|word| !(word.is_glob() && args.contains(word)));
        let mut globs: Vec<_> = words.map(Word::to_string).collect();
        globs.retain(|glob| !(options.has("relative") && glob.starts_with('/')));

        options.values("directory").for_each(|folder| cwd = cwd.join(folder.as_str()));
        let mut sources = Vec::new();
        for operand in options.operands.iter().filter(|_| !globs.is_empty()) {
            let spelling = before_wildcards(operand);
            let Some(path) = cwd.join(&spelling).exact().map(Path::to_owned) else { continue };
            let paths = canonicalize(&path).into_iter().chain([path]);
            sources.extend(paths.map(|path| (path, syntax.name_of(&spelling).into())));
        }
        Self { syntax, globs, sources }
    }

    /// Excludes that match every path.
    pub fn everything() -> Self {
        Self { syntax: Syntax::Other, globs: vec!["*".into()], sources: Vec::new() }
    }

    /// Whether the command leaves out `path`.
    pub fn leaves_out(&self, path: &Path) -> bool {
        if let Syntax::Other = self.syntax {
            return self.globs.iter().any(|glob| is_matched(glob, path) == Some(true));
        }
        let name_in = |(source, name): &(PathBuf, PathBuf)| {
            Some(name.iter().chain(path.strip_prefix(source).ok()?).collect::<PathBuf>())
        };
        let mut names = self.sources.iter().filter_map(name_in).peekable();
        names.peek().is_some() && names.all(|name| self.has_match(&name, path.is_dir()))
    }

    /// Whether a glob matches `name` or one of its folders.
    fn has_match(&self, name: &Path, is_folder: bool) -> bool {
        let mut names = name.ancestors().filter(|it| it.file_name().is_some()).enumerate();
        names.any(|(height, name)| {
            self.globs.iter().any(|glob| self.syntax.matches(glob, name, is_folder || height > 0))
        })
    }
}

impl Syntax {
    /// The name that the program gives to the operand that is spelled so.
    fn name_of<'s>(&self, spelling: &'s str) -> &'s str {
        let name = match self {
            Self::Rsync { .. } => spelling.rsplit('/').next().unwrap_or_default(),
            Self::Zip => spelling.trim_start_matches("./"),
            Self::Tar | Self::Other => return spelling,
        };
        if matches!(name, "." | "..") { "" } else { name }
    }

    fn matches(&self, glob: &str, name: &Path, is_folder: bool) -> bool {
        let text = name.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        match self {
            Self::Rsync { includes } => {
                let matches = |glob: &str| {
                    let start = if glob.starts_with('/') { "" } else { "**/" };
                    let line = format!("{start}{}", glob.replace('{', "\\{").replace('}', "\\}"));
                    compile(&line).is_ok_and(|it| it.matched(name, is_folder).is_ignore())
                };
                // Unlike in a `.gitignore`, `**` matches `/` even as part of a name.
                let is_included = |glob: &String| {
                    matches(glob)
                        || (glob.contains("**") && matches_end(glob.trim_matches('/'), &text))
                };
                matches(glob) && !includes.iter().any(is_included)
            }
            Self::Zip => !is_folder && wildcard::matches(glob.trim_start_matches("./"), &text),
            Self::Tar if glob.starts_with('/') => wildcard::matches(glob, &text),
            Self::Tar | Self::Other => matches_end(glob, &text),
        }
    }
}

/// The options of tar before the first path to pack. Later ones do not apply to that path.
fn tar_options(args: &[Word]) -> Options<'_> {
    // In `tar czf a.tgz .`, the first two words are options too.
    let letters = args.first().map(Word::as_str).filter(|it| !it.starts_with('-'));
    let skipped = letters.map_or(0, |it| 1 + it.matches('f').count());
    let (mut options, rest) = Options::leading(TAR, args.get(skipped..).unwrap_or_default());
    let later = Options::parse(TAR, rest);
    if !later.has("directory") {
        options.operands = later.operands;
    }
    options
}

/// The words after each `-x` of zip, up to the next option.
fn zip_excludes(args: &[Word]) -> impl Iterator<Item = &Word> {
    let lists = args.split(|word| matches!(word.as_str(), "-x" | "--exclude")).skip(1);
    lists.flat_map(|list| list.iter().take_while(|word| !word.as_str().starts_with(['-', '@'])))
}

/// The text of `operand`. Of a glob, only the folders before its first wildcard.
fn before_wildcards(operand: &Word) -> String {
    let names = operand.as_str().split_inclusive('/');
    names.take_while(|&name| !Word::from(name).is_glob()).collect()
}

/// Like [`wildcard::matches`], for any number of the last names in `path`.
fn matches_end(glob: &str, path: &str) -> bool {
    wildcard::matches(&format!("*/{glob}"), &format!("/{path}"))
}
