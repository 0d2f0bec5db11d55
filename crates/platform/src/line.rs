//! Command lines for another program to run later, as text.
//!
//! Agents run a hook's line in a POSIX shell, or on Windows in PowerShell. Both forms are built on
//! every system, so that both are tested everywhere.

/// A shell's syntax.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `sh` and `bash`.
    Posix,
    /// PowerShell 5 and later.
    PowerShell,
}

/// What a line does if its program fails, is killed or is missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Otherwise<'a> {
    /// It exits with 0.
    Succeed,
    /// It fails too.
    Fail,
    /// It prints this and exits with 0.
    Print(&'a str),
    /// It prints this as an error and exits with 2.
    Complain(&'a str),
}

impl Dialect {
    /// The one that agents use on this system.
    pub const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };

    /// A line that runs `program` with `words`, which must need no quotes.
    pub fn line(self, program: &str, words: &str, otherwise: Otherwise<'_>) -> String {
        let program = self.quote(program);
        match self {
            Self::Posix => {
                let otherwise = match otherwise {
                    Otherwise::Succeed => "true".into(),
                    Otherwise::Fail => "exit 1".into(),
                    Otherwise::Print(text) => format!("printf %s {}", self.quote(text)),
                    Otherwise::Complain(text) => {
                        format!("{{ printf %s {} >&2; exit 2; }}", self.quote(text))
                    }
                };
                format!("{program} {words} || {otherwise}")
            }
            Self::PowerShell => {
                let otherwise = match otherwise {
                    Otherwise::Succeed => String::new(),
                    Otherwise::Fail => "exit 1; ".into(),
                    Otherwise::Print(text) => {
                        format!("[Console]::Out.Write({}); ", self.quote(text))
                    }
                    Otherwise::Complain(text) => {
                        format!("[Console]::Error.Write({}); exit 2; ", self.quote(text))
                    }
                };
                let run = format!("try {{ & {program} {words} }} catch {{}}");
                format!("{run}; if ($LASTEXITCODE -ne 0) {{ {otherwise}}}; exit 0")
            }
        }
    }

    /// The program that a line starts with, and the rest of the line.
    pub fn split(self, line: &str) -> (String, &str) {
        let line = line.trim_start().trim_start_matches("try { ").trim_start_matches("& ");
        let (mut program, mut quote, mut chars) = (String::new(), None, line.chars());
        while let Some(c) = chars.next() {
            match (c, quote) {
                ('\'', Some('\''))
                    if self == Self::PowerShell && chars.as_str().starts_with('\'') =>
                {
                    program.extend(chars.next());
                }
                (c, Some(open)) if c == open => quote = None,
                ('\'' | '"', None) => quote = Some(c),
                ('\\', None) if self == Self::Posix => program.extend(chars.next()),
                (' ', None) => break,
                (c, _) => program.push(c),
            }
        }
        (program, chars.as_str())
    }

    /// A command that runs `line`.
    pub fn command(self, line: &str) -> std::process::Command {
        let (shell, options): (_, &[_]) = match self {
            Self::Posix => ("/bin/sh", &["-c"]),
            Self::PowerShell => ("powershell", &["-NoProfile", "-Command"]),
        };
        let mut command = std::process::Command::new(shell);
        command.args(options).arg(line);
        command
    }

    /// `text` as one word of a line.
    pub fn quote(self, text: &str) -> String {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-".contains(c);
        match self {
            Self::Posix if text.chars().all(is_plain) => text.into(),
            // Some agents expand `$NAME` in their settings before any shell sees it.
            Self::Posix => format!("'{}'", text.replace('\'', r"'\''").replace('$', "$''")),
            Self::PowerShell => {
                let doubled = |text: String, c: char| text.replace(c, &format!("{c}{c}"));
                format!("'{}'", "'‘’‚‛".chars().fold(text.into(), doubled))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ODD: &str = r#"/a b/it's "$HOME" `x` \n;%s/gate"#;

    #[test]
    fn a_program_comes_back_as_it_went_in() {
        for dialect in [Dialect::Posix, Dialect::PowerShell] {
            let line = dialect.line(ODD, "hook pi", Otherwise::Succeed);
            let (program, rest) = dialect.split(&line);
            assert_eq!((program.as_str(), &rest[..7]), (ODD, "hook pi"));
        }
    }

    #[test]
    fn a_missing_program_falls_back_on_the_very_text() {
        let run = |otherwise| {
            let line = Dialect::NATIVE.line(ODD, "hook", otherwise);
            Dialect::NATIVE.command(&line).output().unwrap()
        };
        assert!(run(Otherwise::Succeed).status.success());
        assert_eq!(run(Otherwise::Print(ODD)).stdout, ODD.as_bytes());
        let output = run(Otherwise::Complain(ODD));
        assert_eq!(output.status.code(), Some(2));
        assert!(output.stderr.ends_with(ODD.as_bytes()));
    }
}
