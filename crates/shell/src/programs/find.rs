//! `find` and `fd`. What they select is a path with wildcards, such as `./**/*.pyc`.

use super::Call;
use crate::eval::{Result, Shell};
use crate::mark::{self, DEEP, NAME, STAR};
use crate::{AccessKind, Options, Word};

/// Past this many alternatives, the names that an expression selects are merged into one gap.
const MAX_NAMES: usize = 64;

/// What the tests so far let through.
#[derive(Clone, PartialEq)]
enum Selected {
    All,
    /// What has this name, or ends in these names.
    Named(String),
    /// What has this whole path.
    Path(String),
}

/// One walk, with its expression still to be read.
struct Walk<'w> {
    roots: Vec<&'w str>,
    rest: &'w [Word],
    /// The wildcards between a root and a selected name. None if only the roots are looked at.
    between: Option<String>,
    acted: bool,
    by: usize,
}

impl<'w> Walk<'w> {
    fn next(&mut self) -> Option<&'w Word> {
        self.rest.split_off_first()
    }

    fn eat(&mut self, tokens: &[&str]) -> bool {
        self.rest.first().is_some_and(|word| tokens.contains(&word.as_str()))
            && self.next().is_some()
    }

    fn paths(&self, selection: &[Selected]) -> Vec<String> {
        let path = |root: &str, selected: &Selected| match (&self.between, selected) {
            (None, _) => root.to_owned(),
            (_, Selected::Path(path)) => path.clone(),
            (Some(between), Selected::All) => format!("{root}/{between}{STAR}"),
            (Some(between), Selected::Named(name)) => format!("{root}/{between}{name}"),
        };
        self.roots
            .iter()
            .flat_map(|root| selection.iter().map(|selected| path(root, selected)))
            .collect()
    }
}

/// The wildcards that stand for the folders between two depths.
fn between(min: usize, max: Option<usize>) -> Option<String> {
    let deep = if max == Some(min.max(1)) { String::new() } else { format!("{DEEP}/") };
    (max != Some(0)).then(|| format!("{STAR}/").repeat(min.clamp(1, 4) - 1) + &deep)
}

/// What is left of `selected` after a test. One that is negated leaves nearly all, so it is not asked.
fn narrowed(selected: &Selected, test: &str, value: &str) -> Selected {
    let pattern = mark::globbed(value).replace(mark::is_unknown, &NAME.to_string());
    let takes_all = pattern.trim_start_matches(['.', '/', STAR]).is_empty()
        && pattern.ends_with(STAR)
        && !pattern.starts_with(&format!(".{STAR}"));
    match test {
        "-name" | "-iname" | "-path" | "-ipath" | "-wholename" | "-regex" | "-iregex"
            if takes_all || (test.ends_with("regex") && value == ".*") =>
        {
            selected.clone()
        }
        "-name" | "-iname" if !matches!(selected, Selected::Path(_)) => Selected::Named(pattern),
        "-path" | "-ipath" | "-wholename" => match pattern.strip_prefix(STAR) {
            Some(rest) => Selected::Named(rest.strip_prefix('/').unwrap_or(&pattern).into()),
            None if matches!(selected, Selected::Named(_)) && pattern.ends_with(STAR) => {
                selected.clone()
            }
            None => Selected::Path(pattern),
        },
        "-type" | "-xtype" if value.contains(['f', 'd']) && test == "-type" => selected.clone(),
        _ => match selected {
            Selected::All => Selected::Named(NAME.into()),
            Selected::Path(path) if path.ends_with(STAR) => Selected::Path(format!("{path}{NAME}")),
            _ => selected.clone(),
        },
    }
}

impl Shell<'_> {
    pub(super) fn find(&mut self, call: Call) -> Result {
        let is_option = |word: &&Word| {
            matches!(
                word.as_str().as_bytes(),
                [b'-', b'A'..=b'Z' | b'x' | b's' | b'd' | b'f' | b'-'] | [b'-', b'O', _]
            )
        };
        let args = &call.args[call.args.iter().take_while(is_option).count()..];
        if args.first().is_some_and(|arg| matches!(arg.as_str(), "--help" | "-help" | "--version"))
        {
            return Ok(());
        }
        let count =
            args.iter().take_while(|word| !word.as_str().starts_with(['-', '(', '!'])).count();
        let (roots, rest) = args.split_at(count);
        let depth = |option: &str| {
            rest.windows(2).find(|pair| pair[0].as_str() == option)?[1].as_str().parse().ok()
        };
        let mut roots: Vec<_> =
            roots.iter().map(Word::as_str).filter(|root| !root.is_empty()).collect();
        roots.extend((count == 0).then_some("."));
        let between = between(depth("-mindepth").unwrap_or(0), depth("-maxdepth"));
        let mut walk = Walk { roots, rest, between, acted: false, by: call.index };
        let mut selection = self.find_any(&mut walk, &[Selected::All])?;
        while walk.next().is_some() {
            selection = self.find_any(&mut walk, &[Selected::All])?;
        }
        if walk.acted { Ok(()) } else { self.find_action(&mut walk, "-print", &selection) }
    }

    /// Reads alternatives up to a closing parenthesis, and returns what they select of `given`.
    fn find_any(&mut self, walk: &mut Walk, given: &[Selected]) -> Result<Vec<Selected>> {
        let (mut all, mut selection) = (Vec::new(), given.to_vec());
        while walk.rest.first().is_some_and(|word| word.as_str() != ")") {
            self.budget.spend(16 * selection.len())?;
            if walk.eat(&["-o", "-or", ","]) {
                all.append(&mut std::mem::replace(&mut selection, given.to_vec()));
            } else if walk.eat(&["!", "-not"]) {
                self.find_one(walk, &selection)?;
            } else {
                selection = self.find_one(walk, &selection)?;
            }
        }
        all.append(&mut selection);
        all.dedup();
        if all.len() > MAX_NAMES {
            all = vec![if all.contains(&Selected::All) {
                Selected::All
            } else {
                Selected::Named(NAME.into())
            }];
        }
        Ok(all)
    }

    fn find_one(&mut self, walk: &mut Walk, given: &[Selected]) -> Result<Vec<Selected>> {
        let token = walk.next().map_or("", Word::as_str);
        let value = match token {
            "(" => {
                let selection = self.nested(|shell| shell.find_any(walk, given))?;
                walk.next();
                return Ok(selection);
            }
            "-delete" | "-exec" | "-execdir" | "-ok" | "-okdir" | "-print" | "-print0"
            | "-printf" | "-fprint" | "-fprintf" | "-fls" | "-ls" => {
                return self.find_action(walk, token, given).map(|()| given.to_vec());
            }
            "-maxdepth" | "-mindepth" | "-regextype" => {
                return Ok(walk.next().map_or(Vec::new(), |_| given.to_vec()));
            }
            "-empty" | "-nouser" | "-nogroup" | "-executable" | "-false" => "",
            "-a"
            | "-and"
            | "-depth"
            | "-d"
            | "-xdev"
            | "-mount"
            | "-follow"
            | "-prune"
            | "-true"
            | "-daystart"
            | "-noleaf"
            | "-readable"
            | "-writable"
            | "-quit"
            | "-nowarn"
            | "-ignore_readdir_race" => return Ok(given.to_vec()),
            _ if !token.starts_with('-') => return Ok(given.to_vec()),
            _ if walk.rest.first().is_some_and(|next| next.as_str() == "-delete")
                && !token.ends_with("name") =>
            {
                ""
            }
            _ => walk.next().map_or("", Word::as_str),
        };
        Ok(given.iter().map(|selected| narrowed(selected, token, value)).collect())
    }

    fn find_action(&mut self, walk: &mut Walk, action: &str, selection: &[Selected]) -> Result {
        walk.acted = true;
        let longest = walk.roots.iter().map(|root| root.len()).max().unwrap_or(0);
        self.budget.spend((walk.roots.len() * selection.len()).saturating_mul(longest + 64))?;
        let paths = walk.paths(selection);
        match action {
            "-delete" => {
                paths.into_iter().try_for_each(|path| self.delete(&path.into(), walk.by, true))?
            }
            "-print" | "-print0" => paths.iter().for_each(|path| self.print_line(path)),
            "-printf" | "-ls" => {
                let format =
                    if action == "-ls" { "" } else { walk.next().map_or("", Word::as_str) };
                match format.trim_end_matches(['\\', 'n', '0']) {
                    "%p" => paths.iter().for_each(|path| self.print_line(path)),
                    _ => self.print(crate::eval::unknown()),
                }
            }
            "-fprint" | "-fprintf" | "-fls" => {
                walk.next().map_or(Ok(()), |file| {
                    self.touch_tree(AccessKind::Write, file, walk.by, false)
                })?;
            }
            _ => {
                let ends = |(at, word): (usize, &Word)| {
                    word.as_str() == ";"
                        || (word.as_str() == "+" && at > 0 && walk.rest[at - 1].as_str() == "{}")
                };
                let length = walk.rest.iter().enumerate().position(ends).unwrap_or(walk.rest.len());
                let command = walk.rest.split_off(..length).unwrap_or_default();
                walk.next();
                for path in paths {
                    self.subshell(|shell| {
                        match path.rsplit_once('/').filter(|_| action.ends_with("dir")) {
                            Some((folder, name)) => {
                                shell.enter(&format!("{folder}/"))?;
                                let deep = if folder.contains(DEEP) {
                                    format!("{DEEP}/")
                                } else {
                                    String::new()
                                };
                                shell.spawn_with(command, "{}", &format!("./{deep}{name}"))
                            }
                            None => shell.spawn_with(command, "{}", &path),
                        }
                    })?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn fd(&mut self, call: Call) -> Result {
        const SPEC: &str = "extension|e= type|t= exclude|E= max-depth|d= size|S= changed-within= \
            changed-before= search-path= threads|j= color|c= glob|g";
        let starts = |word: &Word| matches!(word.as_str(), "-x" | "-X" | "--exec" | "--exec-batch");
        let mut halves = call.args.splitn(2, starts);
        let options = Options::parse(SPEC, halves.next().unwrap_or_default());
        let pattern = options.operands.first().map_or("", |pattern| pattern.as_str());
        let is_narrowed =
            options.last_of(&["extension", "size", "changed-within", "changed-before"]).is_some();
        let name = match pattern.trim_matches(['^', '$']).replace('\\', "").as_str() {
            "" | "." | ".*" | "*" if !is_narrowed => STAR.to_string(),
            ".git" => ".git".into(),
            _ => NAME.into(),
        };
        let roots = options.operands.iter().skip(1).copied().chain(options.values("search-path"));
        let mut roots: Vec<_> = roots.map(Word::as_str).collect();
        roots.extend(roots.is_empty().then_some("."));
        let mut command = halves.next().unwrap_or_default().to_vec();
        if !command.is_empty() && !command.iter().any(|word| word.as_str().contains('{')) {
            command.push("{}".into());
        }
        for path in roots.iter().map(|root| format!("{root}/{DEEP}/{name}")) {
            if command.is_empty() {
                self.print_line(path)
            } else {
                self.spawn_with(&command, "{}", &path)?
            }
        }
        Ok(())
    }
}
