//! Which files a search looks into, by its globs. What it would find there is never worked out.

use std::path::Path;

use hookgate_core::vocabulary::Field;
use hookgate_shell::Word;

use super::patterns::is_matched;
use crate::touch::{Reader, globs_read, search_options, texts_under};

/// The files that a search is narrowed to.
pub struct Search {
    /// Globs for the files that it looks at, if not all, and for those that it does not.
    only: Vec<String>,
    except: Vec<String>,
    skips_hidden: bool,
}

impl Search {
    /// The search that `reader` makes, if it is one.
    pub fn of(reader: Reader) -> Option<Self> {
        let (globs, mut except, skips_hidden): (Vec<String>, Vec<_>, _) = match reader {
            Reader::Tool(call) if let Some(globs) = globs_read(call) => {
                let except = texts_under(call, "exclude").into_iter().flatten().map(String::from);
                (globs.map(String::from).collect(), except.collect(), false)
            }
            Reader::Tool(call) => {
                let globs = call.text(Field::Include).into_iter().flat_map(str::split_whitespace);
                (globs.map(String::from).collect(), Vec::new(), false)
            }
            Reader::Command(command) => {
                let options = search_options(command)?;
                let shown = |name| options.values(name).map(Word::to_string).collect();
                let skips_hidden = !command.program.ends_with("grep") && !options.has("hidden");
                (shown("only"), shown("except"), skips_hidden)
            }
        };
        let (negated, only): (Vec<_>, _) = globs.into_iter().partition(|it| it.starts_with('!'));
        except.extend(negated.iter().map(|glob| glob[1..].to_owned()));
        // ripgrep looks into a hidden file that a glob asks for.
        Some(Self { skips_hidden: skips_hidden && only.is_empty(), only, except })
    }

    /// Whether this search of `root` looks into `file`.
    pub fn reaches(&self, file: &Path, root: &Path) -> bool {
        let rest = file.strip_prefix(root).unwrap_or(file);
        let is_hidden = rest.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        let takes = |glob: &String| {
            let paths = file.ancestors().take(rest.iter().count().max(1));
            paths.map(|path| is_matched(glob, path)).max().flatten()
        };
        let is_left_out = (self.skips_hidden && is_hidden)
            || self.except.iter().any(|glob| takes(glob) == Some(true));
        !is_left_out
            && (self.only.is_empty() || self.only.iter().any(|glob| takes(glob) != Some(false)))
    }
}
