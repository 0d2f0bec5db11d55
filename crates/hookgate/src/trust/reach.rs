//! Whether an approved script would load a file from the workspace rather than from beside itself.
//!
//! Scripts come in any language, so this reads their text for the usual ways of doing that.

/// How scripts speak of their own place.
const OWN_PATH: [&str; 5] = ["__file__", "dirname", "import.meta", "require(\"./", "require('./"];

/// The code of a script, and the command line that starts it.
pub(super) struct Script<'a> {
    code: String,
    line: &'a str,
}

impl<'a> Script<'a> {
    pub fn new(bytes: &[u8], line: &'a str) -> Self {
        let is_comment =
            |line: &&str| ["#", "*", "//"].iter().any(|it| line.trim_start().starts_with(it));
        let text = String::from_utf8_lossy(bytes);
        Self { code: text.split_inclusive('\n').filter(|line| !is_comment(line)).collect(), line }
    }

    /// Whether it names `path`, whole or as a folder and a file in it. Python's search path reaches
    /// every module in a folder.
    pub fn reaches(&self, path: &str) -> bool {
        let Some((folder, file)) = path.rsplit_once('/') else { return false };
        let looks_for = |word: &str| {
            let is_beside_itself = |line: &str| OWN_PATH.iter().any(|it| line.contains(it));
            self.code.lines().any(|line| line.contains(word) && !is_beside_itself(line))
        };
        let is_searched =
            file.ends_with(".py") && (looks_for("sys.path") || self.line.contains("PYTHONPATH"));
        self.code.contains(path)
            || self.code.contains(&format!("{folder}/*"))
            || ((is_searched || looks_for(file))
                && [&self.code, self.line].iter().any(|text| names_folder(text, folder)))
    }
}

/// Whether `text` has a path that ends at `folder`, or at a folder above it: as one word, or with
/// its parts in quotes of their own.
fn names_folder(text: &str, folder: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || "._-/".contains(c);
    let words: Vec<_> =
        text.split(|c| !is_word(c)).map(|word| word.trim_end_matches('/')).collect();
    let ends_at = |word: &str, folder: &str| {
        word.strip_suffix(folder).is_some_and(|above| above.is_empty() || above.ends_with('/'))
    };
    let mut folders = folder.match_indices('/').map(|(at, _)| &folder[..at]).chain([folder]);
    folders.any(|folder| words.iter().any(|word| ends_at(word, folder)))
}
