//! What the tests of `find` let through, as a path with wildcards such as `./**/*.pyc`.

use crate::mark::{self, ANY_FOLDERS, SOME_NAME, STAR};

#[derive(Clone, PartialEq)]
pub enum Selected {
    All,
    /// What has this name, or ends in these names.
    Named(String),
    /// What has this whole path.
    Path(String),
}

/// How far below its roots a walk looks.
#[derive(Clone, Copy)]
pub struct Depths {
    pub min: usize,
    pub max: Option<usize>,
}

impl Selected {
    /// Some files, by a test that says nothing of their names.
    pub fn some() -> Self {
        Self::Named(SOME_NAME.into())
    }

    /// What is left after `test`.
    pub fn narrowed(&self, test: &str, value: &str) -> Self {
        let value = if test == "-iname" { &value.to_lowercase() } else { value };
        let pattern = mark::globbed(value).replace(mark::is_unknown, &SOME_NAME.to_string());
        let rest = pattern.trim_start_matches("./").trim_start_matches([STAR, '/']);
        let takes_all = rest.is_empty() && pattern.ends_with(STAR);
        match (test, self) {
            ("-name" | "-iname" | "-path" | "-ipath" | "-wholename", _) if takes_all => {
                self.clone()
            }
            ("-regex" | "-iregex", _) if value == ".*" => self.clone(),
            ("-type", _) if value.contains(['f', 'd']) => self.clone(),
            ("-name" | "-iname", Self::All | Self::Named(_)) => Self::Named(pattern),
            ("-path" | "-ipath" | "-wholename", _) => match pattern.strip_prefix(STAR) {
                Some(rest) => Self::Named(rest.strip_prefix('/').unwrap_or(&pattern).into()),
                None if matches!(self, Self::Named(_)) && pattern.ends_with(STAR) => self.clone(),
                None => Self::Path(pattern),
            },
            (_, Self::All) => Self::some(),
            (_, Self::Path(path)) if path.ends_with(STAR) => {
                Self::Path(format!("{path}{SOME_NAME}"))
            }
            _ => self.clone(),
        }
    }

    /// The paths that a walk from `root` selects.
    pub fn under(&self, root: &str, depths: Depths) -> String {
        let name = match self {
            _ if depths.max == Some(0) => return root.to_owned(),
            Self::Path(path) => return path.clone(),
            Self::Named(name) => name,
            Self::All => &STAR.to_string(),
        };
        let skipped = format!("{STAR}/").repeat(depths.min.clamp(1, 4) - 1);
        match depths.max == Some(depths.min.max(1)) {
            true => format!("{root}/{skipped}{name}"),
            false => format!("{root}/{skipped}{ANY_FOLDERS}/{name}"),
        }
    }
}
