//! Reads options as `getopt_long` and git do: bundled, abbreviated, negated and in any order.

use crate::Word;

/// A command's arguments, sorted into options and operands.
///
/// A *spec* lists options between spaces, each with its spellings between bars: `force|f`. One
/// letter is a short option, more are a long one, and `-name` is a long one with a single dash. The
/// first spelling is the name to ask for; in brackets it is only a name. A final `=` means that the
/// option takes a value, and `?` that it takes one only if attached. Options that are not listed
/// are taken to have no value, unless they are long and the spec ends in `*=`. `help` and `version` are always listed.
#[derive(Debug, Default)]
pub struct Options<'w> {
    given: Vec<(&'static str, Option<Word>)>,
    /// The arguments that are not options.
    pub operands: Vec<&'w Word>,
    /// How many operands came before `--`, if there was one.
    pub separator: Option<usize>,
}

#[derive(Clone, Copy)]
struct Entry(&'static str);

impl Entry {
    /// The first entry with a spelling that begins like `text` and that `is_match` takes.
    fn find(spec: &'static str, text: &str, is_match: impl Fn(&str) -> bool) -> Option<Self> {
        let first = text.bytes().next().filter(u8::is_ascii)?;
        [spec, "help version"].into_iter().find_map(|spec| {
            let at = memchr::memchr_iter(first, spec.as_bytes()).find(|&at| {
                matches!(spec.as_bytes()[..at], [] | [.., b' ' | b'|'])
                    && is_match(spelling(&spec[at..]))
            })?;
            let start = spec[..at].rfind(' ').map_or(0, |space| space + 1);
            spec[start..].split(' ').next().map(Self)
        })
    }

    fn long(spec: &'static str, name: &str) -> Option<Self> {
        let name = &name.to_ascii_lowercase();
        Self::find(spec, name, |long| long.len() > 1 && long == name)
            .or_else(|| Self::find(spec, name, |long| long.len() > 1 && long.starts_with(name)))
    }

    fn name(self) -> &'static str {
        spelling(self.0).trim_matches(['[', ']'])
    }

    fn needs_value(self) -> bool {
        self.0.ends_with('=')
    }
}

/// The spelling that a piece of a spec begins with.
fn spelling(spec: &str) -> &str {
    spec.split([' ', '|', '=', '?']).next().unwrap_or_default()
}

impl<'w> Options<'w> {
    /// Reads `args` with options anywhere before `--`, as GNU programs and git's subcommands do.
    pub fn parse(spec: &'static str, args: &'w [Word]) -> Self {
        let (mut options, mut rest) = (Self::default(), args);
        while !rest.is_empty() {
            rest = options.take(spec, rest);
            let count = if options.separator.is_some() { rest.len() } else { rest.len().min(1) };
            options.operands.extend(&rest[..count]);
            rest = &rest[count..];
        }
        options
    }

    /// Reads the options before the first operand, as wrappers do, and returns the rest too.
    pub fn leading(spec: &'static str, args: &'w [Word]) -> (Self, &'w [Word]) {
        let mut options = Self::default();
        let rest = options.take(spec, args);
        (options, rest)
    }

    fn take(&mut self, spec: &'static str, args: &'w [Word]) -> &'w [Word] {
        let mut words = args.iter();
        while let Some(text) = words.as_slice().first().and_then(|w| w.value.strip_prefix('-')) {
            if text.is_empty() {
                break;
            }
            words.next();
            let (name, attached) = text.split_once('=').map_or((text, None), |(n, v)| (n, Some(v)));
            let long = match name.strip_prefix('-') {
                Some("") => {
                    self.separator = Some(self.operands.len());
                    break;
                }
                Some(name) => Entry::long(spec, name).or_else(|| self.negate(spec, name)),
                None => Entry::find(spec, "-", |long| long[1..] == *name),
            };
            match long {
                Some(entry) => self.add(entry, attached, &mut words),
                None if text.starts_with('-') => {
                    let next = words.as_slice().first().filter(|it| !it.value.starts_with('-'));
                    let is_flag = attached.is_some() || name.starts_with("-no-");
                    if spec.ends_with("*=") && !is_flag && next.is_some() {
                        words.next();
                    }
                }
                None => self.add_bundle(spec, text, &mut words),
            }
        }
        words.as_slice()
    }

    fn add_bundle(&mut self, spec: &'static str, bundle: &str, words: &mut std::slice::Iter<Word>) {
        for (at, letter) in bundle.match_indices(|c: char| c.is_ascii()) {
            let Some(entry) = Entry::find(spec, letter, |short| short == letter) else { continue };
            if entry.0.ends_with(['=', '?']) {
                let attached = Some(&bundle[at + 1..]).filter(|rest| !rest.is_empty());
                return self.add(entry, attached, words);
            }
            if !self.has(entry.name()) {
                self.given.push((entry.name(), None));
            }
        }
    }

    fn add(&mut self, entry: Entry, attached: Option<&str>, words: &mut std::slice::Iter<Word>) {
        let next = || entry.needs_value().then(|| words.next().cloned()).flatten();
        self.given.push((entry.name(), attached.map(Word::from).or_else(next)));
    }

    /// `--no-force` takes back an earlier `--force`, and is no option itself.
    fn negate(&mut self, spec: &'static str, name: &str) -> Option<Entry> {
        let entry = Entry::long(spec, name.strip_prefix("no-")?)?;
        self.given.retain(|(given, _)| *given != entry.name());
        None
    }

    /// Adds the options of `later`, which were read from further arguments.
    pub(crate) fn extend(&mut self, later: Self) {
        self.given.extend(later.given);
    }

    /// Whether the option called `name` was given.
    pub fn has(&self, name: &str) -> bool {
        self.given.iter().any(|(given, _)| *given == name)
    }

    /// Which of `names` was given last.
    pub fn last_of(&self, names: &[&str]) -> Option<&'static str> {
        self.given.iter().map(|(given, _)| *given).rfind(|given| names.contains(given))
    }

    /// The values of the option called `name`, in order.
    pub fn values(&self, name: &str) -> impl DoubleEndedIterator<Item = &Word> {
        self.given.iter().filter(move |(given, _)| *given == name).filter_map(|(_, v)| v.as_ref())
    }

    /// Its last value.
    pub fn value(&self, name: &str) -> Option<&Word> {
        self.values(name).next_back()
    }

    /// Whether the program would only print something: `help`, `version` or `dry-run`.
    pub fn is_inert(&self) -> bool {
        self.last_of(&["help", "version", "dry-run"]).is_some()
    }
}
