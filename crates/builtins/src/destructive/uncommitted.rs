//! Asks git whether a `checkout`, a `restore` or a `worktree remove` would really lose anything.
//!
//! Only a clear answer counts. Where git fails, or the line may change the answer before the
//! command runs, the command is taken to lose work.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use hookgate_platform::fs::{git_root, resolve};
use hookgate_platform::git::ask;
use hookgate_shell::{AccessKind, Analysis, Command, Git, Options, Place, Why, Word, is_listed};

use super::git::options_of;

/// The programs that change no file unless the analysis lists it. What the wrappers among them
/// start is a command of its own.
const TRANSPARENT: &str = "cd pushd popd pwd set export true false : test [ sleep date echo printf \
    ls cat head tail wc grep rg diff cmp sort uniq cut tr stat which tee cp mkdir mktemp \
    sh bash zsh sudo env command time timeout nice nohup rtk";
/// The subcommands of git that change neither the index nor a file.
const ONLY_LOOK: &str =
    "status diff log show rev-parse ls-files ls-tree grep blame merge-base cat-file describe";

/// Whether git confirms that the command at `index` would lose nothing that is not committed.
pub fn nothing_is_lost(analysis: &Analysis, index: usize) -> bool {
    confirm(analysis, index) == Some(true)
}

fn confirm(analysis: &Analysis, index: usize) -> Option<bool> {
    let command = &analysis.commands[index];
    let git = Git::of(command).filter(|_| works_on_the_usual_repository(command))?;
    let folder = resolve(git.folder(&command.cwd).exact()?);
    let options = Options::parse(options_of(git.subcommand)?, git.args);
    if git.subcommand == "worktree" {
        let root = worktree(&folder, options.operands.get(1)?.known()?)?;
        return Some(stays_as_it_is(analysis, index, &root, None) && is_clean(&root)?);
    }
    let overwrite = Overwrite::of(git.subcommand, &options, &folder)?;
    let root = git_root(&folder)?;
    Some(
        stays_as_it_is(analysis, index, root, Some(&overwrite))
            && overwrite.loses_nothing(&folder, root)?,
    )
}

fn works_on_the_usual_repository(command: &Command) -> bool {
    let moved = ["c", "config-env", "git-dir", "work-tree"];
    command.place == Place::Here
        && command.invocation().global.last_of(&moved).is_none()
        && !command.env.iter().any(|(name, _)| name.starts_with("GIT_") && name != "GIT_PAGER")
}

/// Whether nothing in the line before the command at `index` could change the worktree at `root`.
fn stays_as_it_is(
    analysis: &Analysis,
    index: usize,
    root: &Path,
    next: Option<&Overwrite>,
) -> bool {
    let is_harmless = |command: &Command| {
        let Some(git) = Git::of(command) else { return is_listed(TRANSPARENT, &command.program) };
        let has_option = |start| git.args.iter().any(|arg| arg.as_str().starts_with(start));
        match (git.subcommand, next) {
            // What these leave in a file is in git too. Each is judged by itself.
            ("checkout", _) => {
                git.args.iter().any(|it| is_listed("-- --ours --theirs", it.as_str()))
            }
            ("restore", _) => !has_option("-S") && !has_option("--sta"),
            ("worktree", None) => {
                git.args.first().is_some_and(|it| is_listed("list remove", it.as_str()))
            }
            ("add", Some(next)) => next.source.is_none() && !has_option("-"),
            // It may bring files that would overwrite untracked ones in a folder.
            ("fetch", next) => next.is_none_or(|next| next.names_only_files),
            (subcommand, _) => is_listed(ONLY_LOOK, subcommand) && !has_option("--output"),
        }
    };
    let mut earlier = analysis.local_accesses().filter(|access| access.commands_before <= index);
    let touches_worktree = earlier.any(|access| {
        let path = access.path.base().map(|base| access.path.rebased(&resolve(base)));
        let reaches = path.is_none_or(|path| path.may_be_within(root) || path.may_contain(root));
        access.kind == AccessKind::Execute || (access.kind.changes() && reaches)
    });
    !touches_worktree
        && analysis.commands[..index].iter().all(is_harmless)
        && !analysis.unclear.iter().any(|part| matches!(part.why, Why::Code | Why::Syntax))
}

/// A `checkout` or a `restore` of paths.
struct Overwrite {
    /// The commit that the files come from. None for the index.
    source: Option<String>,
    pathspecs: Vec<String>,
    names_only_files: bool,
    /// Whether what is staged is replaced too.
    replaces_index: bool,
    /// Whether it takes `--ours` or `--theirs` of a conflict.
    takes_side: bool,
}

impl Overwrite {
    fn of(subcommand: &str, options: &Options, folder: &Path) -> Option<Self> {
        // Git's own wildcards take all that the shell's would.
        let text = |word: &Word| (!word.has_gap()).then(|| word.to_string());
        let mut pathspecs =
            options.operands.iter().map(|word| text(word)).collect::<Option<Vec<_>>>()?;
        let is_commit = |name: &String| {
            ask(folder, &["rev-parse", "--verify", "--quiet", &format!("{name}^{{tree}}")])
                .is_some()
        };
        let source = match (subcommand, options.separator) {
            _ if options.has("pathspec-from-file") => return None,
            ("restore", _) => match options.value("source") {
                Some(source) => Some(text(source)?),
                None => options.has("staged").then(|| "HEAD".into()),
            },
            ("checkout", Some(1)) => Some(pathspecs.remove(0)),
            ("checkout", Some(0)) => None,
            ("checkout", None) => {
                (pathspecs.len() > 1 && is_commit(&pathspecs[0])).then(|| pathspecs.remove(0))
            }
            _ => return None,
        };
        let is_file = |path: &String| !path.contains(['*', ':']) && !folder.join(path).is_dir();
        source.as_ref().is_none_or(|source| !source.starts_with('-')).then(|| Self {
            names_only_files: pathspecs.iter().all(is_file),
            replaces_index: source.is_some() && (subcommand == "checkout" || options.has("staged")),
            takes_side: options.has("side"),
            source,
            pathspecs,
        })
    }

    fn loses_nothing(&self, folder: &Path, root: &Path) -> Option<bool> {
        let list = |args: &[&str]| {
            let pathspecs = self.pathspecs.iter().map(String::as_str);
            ask(folder, &args.iter().copied().chain(["--"]).chain(pathspecs).collect::<Vec<_>>())
        };
        let is_missing = |path: &str| {
            root.join(path)
                .symlink_metadata()
                .is_err_and(|error| error.kind() == ErrorKind::NotFound)
        };
        let is_kept = |entry: &str| match entry.as_bytes() {
            [b'U', ..] | [_, b'U', ..] | [b'A', b'A', ..] | [b'D', b'D', ..] => self.takes_side,
            [staged, ..] if self.replaces_index && !b" D".contains(staged) => false,
            [_, b'D', ..] => entry.get(3..).is_some_and(is_missing),
            [_, unstaged, ..] => *unstaged == b' ',
            _ => false,
        };
        let tracked = list(&["ls-files", "-z", "-v", "--stage"])?;
        let changed =
            list(&["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"])?;
        // The files that only the commit has, which would replace untracked or ignored ones.
        let added = match &self.source {
            Some(source) => {
                list(&["diff-index", "--cached", "-z", "--name-only", "--diff-filter=D", source])?
            }
            None => String::new(),
        };
        Some(
            !(tracked.is_empty() && added.is_empty())
                && entries(&tracked).all(is_watched)
                && entries(&changed).all(is_kept)
                && entries(&added).all(is_missing),
        )
    }
}

/// The root of the linked worktree that `name` stands for: its path, or the end of that.
fn worktree(folder: &Path, name: &str) -> Option<PathBuf> {
    let list = ask(folder, &["worktree", "list", "--porcelain"])?;
    let roots = || list.lines().filter_map(|line| line.strip_prefix("worktree ")).map(Path::new);
    let by_end: Vec<_> = roots().filter(|root| root.ends_with(name)).collect();
    match by_end[..] {
        [only] => Some(only.into()),
        _ => Some(resolve(&folder.join(name))).filter(|path| roots().any(|root| root == path)),
    }
}

/// Whether the worktree at `root` is gone, or has no change and no untracked file.
fn is_clean(root: &Path) -> Option<bool> {
    if !root.try_exists().ok()? {
        return Some(true);
    }
    let changed = ask(root, &["status", "--porcelain", "--untracked-files=normal"])?;
    Some(
        changed.is_empty()
            && entries(&ask(root, &["ls-files", "-z", "-v", "--stage"])?).all(is_watched),
    )
}

/// Whether `git status` would show a change to this entry of `ls-files -v --stage`. It is not asked
/// about a submodule's files, and passes over those marked `assume-unchanged` or `skip-worktree`.
fn is_watched(entry: &str) -> bool {
    entry.starts_with(['H', 'M']) && !entry[1..].starts_with(" 160000")
}

fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.split_terminator('\0')
}
