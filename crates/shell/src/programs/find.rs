//! `find`. Its expression is read from left to right, and each action gets what the tests before
//! it have [selected](Selected).

use std::mem;

use super::Call;
use super::selection::{Depths, Selected};
use crate::eval::{Result, Shell, unknown};
use crate::mark::ANY_FOLDERS;
use crate::{AccessKind, Word};

/// Past this many alternatives, the names that an expression selects are merged into one gap.
const MAX_NAMES: usize = 64;

/// One walk, with its expression still to be read.
struct Walk<'w> {
    roots: Vec<&'w str>,
    depths: Depths,
    rest: &'w [Word],
    has_acted: bool,
    by: usize,
}

impl<'w> Walk<'w> {
    fn of(call: Call<'w>) -> Self {
        let is_option = |word: &&Word| match word.as_str().as_bytes() {
            [b'-', b'-'] | [b'-', b'O', _] => true,
            // BSD's `find` takes several at once, as in `-Ex`.
            [b'-', flags @ ..] => {
                flags.iter().all(|flag| matches!(flag, b'A'..=b'Z' | b'x' | b's' | b'd' | b'f'))
            }
            _ => false,
        };
        let is_root = |word: &&Word| !word.as_str().starts_with(['-', '(', '!']);
        let args = &call.args[call.args.iter().take_while(is_option).count()..];
        let (roots, rest) = args.split_at(args.iter().take_while(is_root).count());
        let depth = |option: &str| {
            rest.windows(2).find(|pair| pair[0].as_str() == option)?[1].as_str().parse().ok()
        };
        let depths = Depths { min: depth("-mindepth").unwrap_or(0), max: depth("-maxdepth") };
        let roots = roots.iter().map(Word::as_str).chain(roots.is_empty().then_some("."));
        let roots = roots.filter(|root| !root.is_empty()).collect();
        Self { roots, depths, rest, has_acted: false, by: call.index }
    }

    fn peek(&self) -> Option<&'w str> {
        self.rest.first().map(Word::as_str)
    }

    fn next(&mut self) -> &'w str {
        self.rest.split_off_first().map_or("", Word::as_str)
    }

    fn eat(&mut self, tokens: &[&str]) -> bool {
        self.peek().is_some_and(|token| tokens.contains(&token)) && !self.next().is_empty()
    }

    /// The words of an `-exec`, and the sign that ends them.
    fn take_command(&mut self) -> &'w [Word] {
        let ends =
            |pair: &[Word]| matches!((pair[0].as_str(), pair[1].as_str()), (_, ";") | ("{}", "+"));
        let length = self.rest.windows(2).position(ends).map_or(self.rest.len(), |at| at + 1);
        let command = self.rest.split_off(..length).unwrap_or_default();
        self.next();
        command
    }
}

impl Shell<'_> {
    pub(super) fn find(&mut self, call: Call) -> Result {
        let mut walk = Walk::of(call);
        if walk.eat(&["--help", "-help", "--version"]) {
            return Ok(());
        }
        let mut selection = self.find_any(&mut walk, &[Selected::All])?;
        while walk.eat(&[")"]) {
            selection = self.find_any(&mut walk, &[Selected::All])?;
        }
        if walk.has_acted { Ok(()) } else { self.find_action(&mut walk, "-print", &selection) }
    }

    /// Reads alternatives up to a closing parenthesis, and returns what they select of `given`.
    fn find_any(&mut self, walk: &mut Walk, given: &[Selected]) -> Result<Vec<Selected>> {
        let (mut all, mut selection) = (Vec::new(), given.to_vec());
        while walk.peek().is_some_and(|token| token != ")") {
            self.budget.spend(16 * selection.len())?;
            if walk.eat(&["-o", "-or", ","]) {
                all.append(&mut mem::replace(&mut selection, given.to_vec()));
            } else if walk.eat(&["!", "-not"]) {
                // What a negated test leaves is nearly all.
                self.find_one(walk, &selection)?;
            } else {
                selection = self.find_one(walk, &selection)?;
            }
        }
        all.append(&mut selection);
        all.dedup();
        if all.len() > MAX_NAMES {
            all = vec![if all.contains(&Selected::All) { Selected::All } else { Selected::some() }];
        }
        Ok(all)
    }

    fn find_one(&mut self, walk: &mut Walk, given: &[Selected]) -> Result<Vec<Selected>> {
        let token = walk.next();
        let narrowed =
            |value| given.iter().map(|selected| selected.narrowed(token, value)).collect();
        match token {
            "(" => {
                let selection = self.nested(|shell| shell.find_any(walk, given))?;
                walk.next();
                return Ok(selection);
            }
            "-delete" | "-exec" | "-execdir" | "-ok" | "-okdir" | "-print" | "-print0"
            | "-printf" | "-fprint" | "-fprintf" | "-fls" | "-ls" => {
                self.find_action(walk, token, given)?
            }
            "-maxdepth" | "-mindepth" | "-regextype" => _ = walk.next(),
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
            | "-ignore_readdir_race" => {}
            "-empty" | "-nouser" | "-nogroup" | "-executable" | "-false" => {
                return Ok(narrowed(""));
            }
            _ if !token.starts_with('-') => {}
            // A test that is not listed here may take no value.
            _ if walk.peek() == Some("-delete") && !token.ends_with("name") => {
                return Ok(narrowed(""));
            }
            _ => return Ok(narrowed(walk.next())),
        }
        Ok(given.to_vec())
    }

    fn find_action(&mut self, walk: &mut Walk, action: &str, selection: &[Selected]) -> Result {
        walk.has_acted = true;
        let mut paths = Vec::new();
        for root in &walk.roots {
            for path in selection.iter().map(|selected| selected.under(root, walk.depths)) {
                self.budget.spend(path.len())?;
                paths.push(path);
            }
        }
        match action {
            "-delete" => {
                paths.into_iter().try_for_each(|path| self.delete(&path.into(), walk.by, true))?
            }
            "-printf" if walk.next().trim_end_matches(['\\', 'n', '0']) != "%p" => {
                self.print(unknown())
            }
            "-print" | "-print0" | "-printf" => paths.iter().for_each(|path| self.print_line(path)),
            "-ls" => self.print(unknown()),
            "-fprint" | "-fprintf" | "-fls" => {
                _ = self.touch(AccessKind::Write, &walk.next().into(), Some(walk.by))?
            }
            "-exec" | "-ok" => {
                let command = walk.take_command();
                paths.iter().try_for_each(|path| self.spawn_with(command, "{}", path))?;
            }
            _ => {
                let command = walk.take_command();
                paths.iter().try_for_each(|path| {
                    self.subshell(|shell| shell.spawn_beside(command, path))
                })?;
            }
        }
        Ok(())
    }

    /// Starts `command` on `path` in the folder that it is in, as `-execdir` does.
    fn spawn_beside(&mut self, command: &[Word], path: &str) -> Result {
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        self.enter(&format!("{folder}/"))?;
        // The word still has to tell that a walk found it.
        let deep =
            if folder.contains(ANY_FOLDERS) { format!("{ANY_FOLDERS}/") } else { String::new() };
        self.spawn_with(command, "{}", &format!("./{deep}{name}"))
    }
}
