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
    /// Globs for the files of its types, as in `rg -t js`. Empty if it may look at any type.
    types: Vec<String>,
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
        // For ripgrep, a glob overrides the types, and either can ask for a hidden file.
        let types = type_globs(reader).filter(|_| only.is_empty()).unwrap_or_default();
        let skips_hidden = skips_hidden && only.is_empty() && types.is_empty();
        Some(Self { only, except, types, skips_hidden })
    }

    /// Whether this search of `root` looks into `file`.
    pub fn reaches(&self, file: &Path, root: &Path) -> bool {
        let rest = file.strip_prefix(root).unwrap_or(file);
        let is_hidden = rest.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        let takes = |glob: &String| {
            let paths = file.ancestors().take(rest.iter().count().max(1));
            paths.map(|path| is_matched(glob, path)).max().flatten()
        };
        // A file that is given by name is searched whatever its type.
        let is_other_type = file != root
            && !self.types.is_empty()
            && self.types.iter().all(|glob| is_matched(glob, file) == Some(false));
        let is_left_out = (self.skips_hidden && is_hidden)
            || is_other_type
            || self.except.iter().any(|glob| takes(glob) == Some(true));
        !is_left_out
            && (self.only.is_empty() || self.only.iter().any(|glob| takes(glob) != Some(false)))
    }
}

/// The globs for the file types that `reader` asks ripgrep for, if all of them are known.
fn type_globs(reader: Reader) -> Option<Vec<String>> {
    let glob = |name: &str| type_glob(name).map(String::from);
    match reader {
        Reader::Tool(call) => Some(vec![glob(call.input.get("type")?.as_str()?)?]),
        Reader::Command(command) if command.program == "rg" => {
            let options = search_options(command).filter(|it| !it.has("type-add"))?;
            options.values("type").map(|name| glob(name.as_str())).collect()
        }
        Reader::Command(_) => None,
    }
}

/// A glob that matches at least the files of one of ripgrep's common types. The `ignore` crate has
/// all of them, but in a table of pointers that would be relocated at every start.
fn type_glob(name: &str) -> Option<&'static str> {
    Some(match name {
        "c" => "*.{[chH],[chH].in,cats}",
        "cpp" => "*.{[ChH],cc,[ch]pp,[ch]xx,hh,inl,in}",
        "cs" | "csharp" => "*.cs",
        "css" => "*.{css,scss}",
        "go" => "*.go",
        "html" => "*.{htm,html,ejs}",
        "java" => "*.{java,jsp,jspx,properties}",
        "js" => "*.{js,jsx,vue,cjs,mjs}",
        "json" => "{*.json,*.sarif,composer.lock}",
        "kotlin" => "*.{kt,kts}",
        "markdown" | "md" => "*.{markdown,md*,mkd*}",
        "php" => "*.{php*,pht*}",
        "py" | "python" => "*.{py,pyi}",
        "ruby" => "{*.rb*,*.rake,*.gemspec,config.ru,Gemfile,Rakefile,.irbrc}",
        "rust" => "*.rs",
        "sql" => "*.{sql,psql}",
        "swift" => "*.swift",
        "toml" => "{*.toml,Cargo.lock}",
        "ts" | "typescript" => "*.{ts,tsx,cts,mts}",
        "vue" => "*.vue",
        "yaml" => "*.{yaml,yml}",
        _ => return None,
    })
}
