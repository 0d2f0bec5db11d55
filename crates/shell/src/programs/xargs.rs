//! `xargs` and `parallel`, which make commands from their input.

use super::Call;
use crate::eval::{Result, Shell, unknown};
use crate::word::{file_name, join};
use crate::{AccessKind, Options, Word, quote};

const XARGS: &str = "[replace]|I= [insert]|J= replace|i? null|0 delimiter|d= arg-file|a= max-args|n= \
    [max-args]|L= max-lines|l? max-procs|P= max-chars|s= E= eof|e? R= S= process-slot-var=";
const PARALLEL: &str = "replace|I= jobs|j|P= max-args|n|N= L= arg-file|a= delimiter|d= \
    dry-run|dryrun timeout= delay= halt= joblog= results= colsep|C= sshlogin|S= workdir|wd= env= \
    retries= quote|q";

/// `words` with each `placeholder` replaced.
pub fn substituted(words: &[Word], placeholder: &str, value: &str) -> Vec<Word> {
    let replace = |word: &Word| match word.as_str().contains(placeholder) {
        true => word.as_str().replace(placeholder, value).into(),
        false => word.clone(),
    };
    words.iter().map(replace).collect()
}

impl Shell<'_> {
    /// Starts `words` with `value` in the place of each `placeholder`.
    pub(super) fn spawn_with(&mut self, words: &[Word], placeholder: &str, value: &str) -> Result {
        let places: usize =
            words.iter().map(|word| word.as_str().matches(placeholder).count()).sum();
        self.budget.spend(places.saturating_mul(value.len()))?;
        self.fed(unknown(), |shell| shell.spawn(substituted(words, placeholder, value)))
    }

    pub(super) fn xargs(&mut self, call: Call) -> Result {
        let (options, command) = Options::leading(XARGS, call.args);
        if options.is_inert() {
            return Ok(());
        }
        let input = self.items_input(&options, call)?;
        let echo = ["echo".into()];
        let command = if command.is_empty() { &echo } else { command };
        let delimiter =
            options.value("delimiter").map(|d| crate::syntax::escape::decode(d.as_str()));
        // `xargs sh -c` would take only the first word for code, but is meant to take the line.
        let takes_code = command.last().is_some_and(|last| last.as_str() == "-c");
        let by_line =
            takes_code || options.has("replace") || options.has("null") || delimiter.is_some();
        let splits = |c: char| {
            matches!(c, '\n' | '\0')
                || (!by_line && c.is_whitespace())
                || delimiter.as_ref().is_some_and(|d| d.contains(c))
        };
        let items = input.split(splits).map(|item| item.trim().trim_matches(['\'', '"']));
        let mut items = items.filter(|item| !item.is_empty());
        if options.has("replace") || options.has("insert") {
            let placeholder = options.value("replace").or(options.value("insert"));
            let placeholder = placeholder.map_or("{}", Word::as_str);
            return items.try_for_each(|item| self.spawn_with(command, placeholder, item));
        }
        let items: Vec<_> = items.map(Word::from).collect();
        let size = options.value("max-args").and_then(|size| size.as_str().parse().ok());
        let mut batches = items.chunks(size.unwrap_or(usize::MAX).max(1));
        let first = batches.next().unwrap_or_default();
        let mut batches = std::iter::once(first).chain(batches);
        batches.try_for_each(|batch| {
            self.fed(unknown(), |shell| shell.spawn([command, batch].concat()))
        })
    }

    fn items_input(&mut self, options: &Options, call: Call) -> Result<crate::eval::Text> {
        let input = match options.value("arg-file") {
            Some(file) => self.read(AccessKind::Read, file, Some(call.index))?,
            None => self.take_stdin(),
        };
        self.budget.spend(8 * input.len())?;
        Ok(input)
    }

    pub(super) fn parallel(&mut self, call: Call) -> Result {
        let (options, rest) = Options::leading(PARALLEL, call.args);
        if options.is_inert() {
            return Ok(());
        }
        let is_source = |word: &Word| word.as_str().starts_with(":::");
        let (command, sources) =
            rest.split_at(rest.iter().position(is_source).unwrap_or(rest.len()));
        let input = match sources.first().map(Word::as_str) {
            Some(":::") => join(sources, '\n').into(),
            Some(_) => unknown(),
            None => self.items_input(&options, call)?,
        };
        let quoted: Vec<Word> =
            command.iter().map(|word| quote(word.as_str()).as_ref().into()).collect();
        let mut template = join(if options.has("quote") { &quoted } else { command }, ' ');
        for placeholder in options.values("replace").map(Word::as_str).chain(["{1}", "{2}", "{.}"])
        {
            template = template.replace(placeholder, "{}");
        }
        if !template.contains("{}") && !template.contains("{/") {
            template.push_str(" {}");
        }
        for item in
            input.split(['\n', '\0']).filter(|item| !item.is_empty() && !item.starts_with(":::"))
        {
            self.budget.spend(template.len().saturating_mul(1 + item.len() / 2))?;
            // `parallel sh -c 'a {}'` loses its quotes, but is evidently meant to keep them.
            if command.iter().skip(1).any(|word| word.as_str().contains(' ')) {
                self.spawn_with(command, "{}", item)?;
            }
            match command.is_empty() {
                true => self.spawn_shell(item)?,
                false => self.spawn_shell(
                    &template.replace("{/}", &quote(file_name(item))).replace("{}", &quote(item)),
                )?,
            }
        }
        Ok(())
    }
}
