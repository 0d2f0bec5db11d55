//! git: its global options, its aliases, and the subcommands that run commands or touch files.

use super::Call;
use crate::eval::{Result, Shell, unknown};
use crate::invocation::GIT;
use crate::mark::{ANY_FOLDERS, GENERATED, SOME_NAME, STAR, UNKNOWN};
use crate::word::with_arguments;
use crate::{AccessKind, Command, Options, Target, Word};

/// A git command, past its global options.
#[derive(Debug)]
pub struct Git<'w> {
    /// Such as `reset`.
    pub subcommand: &'w str,
    /// The words after it.
    pub args: &'w [Word],
    global: Options<'w>,
}

impl<'w> Git<'w> {
    /// Reads `command`, if it is git and does more than print its help or version.
    /// The analysis lists what an alias stands for as a command of its own.
    pub fn of(command: &'w Command) -> Option<Self> {
        match command.program.as_str() {
            "git" | "hub" => Self::parse(command.args()),
            program => {
                let subcommand = program.strip_prefix("git-")?;
                Some(Self { subcommand, args: command.args(), global: Options::default() })
            }
        }
    }

    fn parse(args: &'w [Word]) -> Option<Self> {
        let (global, rest) = Options::leading(GIT, args);
        let (subcommand, args) = rest.split_first().filter(|_| !global.is_inert())?;
        Some(Self { subcommand: subcommand.as_str(), args, global })
    }

    /// The settings given with `-c`: each key in lower case, and its value.
    pub fn settings(&self) -> impl Iterator<Item = (String, &str)> {
        self.global.values("c").map(|setting| {
            let (key, value) =
                setting.as_str().split_once('=').unwrap_or((setting.as_str(), "true"));
            (key.to_ascii_lowercase(), value)
        })
    }

    /// The folder that git works in when it is started in `cwd`.
    pub fn folder(&self, cwd: &Target) -> Target {
        self.global.values("C").fold(cwd.clone(), |folder, next| folder.join(next.as_str()))
    }
}

/// Whether git hands the value of this setting or variable to a shell.
fn is_code(key: &str) -> bool {
    ["pager", "editor", "command", "fsmonitor", "external"].iter().any(|end| key.ends_with(end))
}

impl Shell<'_> {
    pub(super) fn git(&mut self, call: Call) -> Result {
        let Some(git) = Git::parse(call.args) else { return Ok(()) };
        let mut settings: Vec<_> =
            git.settings().map(|(key, value)| (key, value.to_owned())).collect();
        settings.extend(self.git_settings_from_variables(&git));
        self.subshell(|shell| {
            let folder = git.folder(&shell.cwd());
            shell.set_cwd(&folder)?;
            for (_, code) in settings.iter().filter(|(key, _)| is_code(key)) {
                shell.capture(|shell| {
                    shell.unless_recursive("git", |shell| shell.spawn_shell(code))
                })?;
            }
            for (key, value) in settings.iter().filter(|(key, _)| key.starts_with("alias.")) {
                shell.set(key, value)?;
                shell.export(key)?;
            }
            shell.git_alias(&git)?;
            shell.git_subcommand(&git, call.index)
        })?;
        if git.subcommand == "config"
            && let [.., key, value] = git.args
            && key.as_str().starts_with("alias.")
        {
            self.set(&key.as_str().to_ascii_lowercase(), value.as_str())?;
            self.export(&key.as_str().to_ascii_lowercase())?;
        }
        Ok(())
    }

    fn git_settings_from_variables(&mut self, git: &Git) -> Vec<(String, String)> {
        let numbered = (0..).map_while(|index| {
            let key = self.lookup(&format!("GIT_CONFIG_KEY_{index}"))?;
            Some((key, self.variable(&format!("GIT_CONFIG_VALUE_{index}"))))
        });
        let mut settings: Vec<_> = numbered.take(64).collect();
        for (key, name) in
            git.global.values("config-env").filter_map(|pair| pair.as_str().split_once('='))
        {
            settings.push((key.into(), self.variable(name)));
        }
        let parameters =
            self.lookup("GIT_CONFIG_PARAMETERS").unwrap_or_default().replace("'='", "=");
        for (key, value) in parameters.split('\'').filter_map(|setting| setting.split_once('=')) {
            settings.push((key.into(), value.into()));
        }
        for name in ["GIT_SSH_COMMAND", "GIT_PAGER", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR"] {
            settings.extend(self.lookup(name).map(|code| (name.into(), code)));
        }
        settings.iter_mut().for_each(|(key, _)| key.make_ascii_lowercase());
        settings
    }

    fn git_alias(&mut self, git: &Git) -> Result {
        let key = format!("alias.{}", git.subcommand.to_ascii_lowercase());
        let Some(alias) = self.lookup(&key) else { return Ok(()) };
        let start = alias.strip_prefix('!').map_or_else(|| format!("git {alias}"), String::from);
        let code = with_arguments(start, git.args);
        self.unless_recursive(&key, |shell| shell.spawn_shell(&code))
    }

    fn git_subcommand(&mut self, git: &Git, by: usize) -> Result {
        let after =
            |name: &str| git.args.splitn(2, |arg| arg.as_str() == name).nth(1).unwrap_or_default();
        let has = |name: &str| git.args.iter().any(|arg| arg.as_str() == name);
        match git.subcommand {
            "rev-parse" if has("--show-toplevel") => {
                let (cwd, root) = (self.cwd(), self.environment.git_root.as_deref());
                let root = root.filter(|root| cwd.may_be_within(root) && !cwd.is_unknown());
                self.print_line(root.map_or(UNKNOWN.into(), crate::target::slashed));
            }
            "rev-parse" if has("--git-dir") || has("--git-common-dir") => self.print_line(".git"),
            "rev-parse" if has("HEAD") => self.print_line(GENERATED),
            "describe" | "rev-list" => self.print_line(GENERATED),
            "branch" if has("--show-current") => self.print_line(SOME_NAME),
            "ls-files" if git.args.iter().all(|arg| arg.as_str() == "-z") => {
                self.print_line(format!("{ANY_FOLDERS}/{STAR}"))
            }
            "ls-files" => self.print_line(format!("{ANY_FOLDERS}/{SOME_NAME}")),
            "diff" if has("--name-only") => self.print_line(format!("{ANY_FOLDERS}/{SOME_NAME}")),
            "submodule" => {
                self.enter(&SOME_NAME.to_string())?;
                match Options::leading("", after("foreach")).1 {
                    [code] => self.spawn_shell(code.as_str())?,
                    words => self.spawn(words.to_vec())?,
                }
            }
            "bisect" => self.spawn(after("run").to_vec())?,
            "for-each-repo" => {
                self.spawn([&["git".into()], Options::leading("config=", git.args).1].concat())?
            }
            "rebase" | "difftool" | "filter-branch" => {
                let options =
                    Options::parse("[code]|exec|extcmd|x|index-filter|env-filter=", git.args);
                options.values("code").try_for_each(|code| self.spawn_shell(code.as_str()))?;
            }
            "rm" => {
                let options = Options::parse("[dry-run]|cached|dry-run|n", git.args);
                // What git removes is in its history, so this counts as no recursive delete.
                for path in options.operands.iter().filter(|_| !options.is_inert()) {
                    self.touch(AccessKind::Delete, path, Some(by))?;
                }
            }
            "mv" => _ = self.use_files(Call { program: "mv", args: git.args, index: by })?,
            "clone" => {
                let options =
                    Options::parse("branch|b= depth= origin|o= config|c= filter=", git.args);
                if let [_, folder] = options.operands[..] {
                    self.touch_tree(AccessKind::Write, folder, by, true)?;
                }
            }
            "init" | "add" | "fetch" | "checkout" | "switch" => {}
            _ => self.print(unknown()),
        }
        Ok(())
    }
}
