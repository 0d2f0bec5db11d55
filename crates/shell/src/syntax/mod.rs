//! The grammar of `sh` and Bash, parsed in one pass into a tree that borrows the line's text.
//!
//! The parser never gives up on bad syntax. A shell runs the commands before a fault, and another
//! shell may accept what Bash does not, so it notes the fault and reads on.

mod commands;
mod compound;
mod cursor;
mod dollar;
pub mod escape;
mod redirect;
mod words;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use crate::Error;
use cursor::Parser;

/// A parsed text.
pub struct Script<'a> {
    pub root: Node<'a>,
    pub malformed: bool,
    /// What follows the first quote that never closes.
    pub unclosed: Option<&'a str>,
}

/// Parses `text`, which is itself nested `depth` levels deep.
pub fn parse(text: &str, depth: usize) -> Result<Script<'_>, Error> {
    let mut parser = Parser::new(text, depth);
    let root = parser.script()?;
    Ok(Script { root, malformed: parser.malformed, unclosed: parser.unclosed })
}

pub enum Node<'a> {
    /// Assignments and words, which only evaluation tells apart, with redirections.
    Simple(Vec<RawWord<'a>>, Vec<Redirect<'a>>),
    List(Vec<Node<'a>>),
    /// Pipelines between `&&` and `||`.
    Chain(Box<Node<'a>>, Vec<(Link, Node<'a>)>),
    Pipeline(Vec<Node<'a>>),
    Not(Box<Node<'a>>),
    /// `{ … }`.
    Group(Box<Node<'a>>),
    /// `( … )`, or a command in the background.
    Subshell(Box<Node<'a>>),
    /// Conditions with the bodies that they guard: `if`, `case` and a loop. Perhaps none runs,
    /// unless the last has no condition.
    Branches(Vec<(Option<Node<'a>>, Node<'a>)>),
    /// The branch of a `while` or its kin, which may be taken again.
    Loop(Box<Node<'a>>),
    For {
        name: &'a str,
        words: Option<Vec<RawWord<'a>>>,
        body: Box<Node<'a>>,
    },
    /// Words that are expanded but not run: `[[ … ]]`, `(( … ))` and the patterns of `case`.
    Test(Vec<RawWord<'a>>),
    /// The body is kept as text, since a function may outlive the text that defines it.
    Function {
        name: &'a str,
        body: &'a str,
    },
    Redirected(Box<Node<'a>>, Vec<Redirect<'a>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    And,
    Or,
}

/// A word before expansion.
pub struct RawWord<'a> {
    pub source: &'a str,
    pub parts: Vec<Part<'a>>,
}

pub enum Part<'a> {
    /// Unquoted text, where braces, tildes and wildcards are live.
    Bare(&'a str),
    Quoted(Cow<'a, str>),
    /// The inside of double quotes or of a here-document.
    Double(Vec<Part<'a>>),
    Parameter(Box<Parameter<'a>>),
    /// `$( … )`.
    Command(Box<Node<'a>>),
    /// Text that is parsed when it runs, as the shell does with backticks.
    Backticks(Cow<'a, str>),
    /// `<( … )` or `>( … )`.
    Process(Box<Node<'a>>),
    Arithmetic(Vec<Part<'a>>),
    /// An extended pattern, such as `@(a|b)` or `!(a)`.
    Pattern {
        takes_most: bool,
        inner: Vec<Part<'a>>,
    },
    /// The `( … )` of an array assignment.
    Array(Vec<RawWord<'a>>),
}

/// `$name`, or `${name[index]operator operand}`.
#[derive(Default)]
pub struct Parameter<'a> {
    /// `#` for the length, `!` for indirection, or nothing.
    pub prefix: &'a str,
    pub name: &'a str,
    pub index: Vec<Part<'a>>,
    pub operator: &'a str,
    pub operand: Vec<Part<'a>>,
}

pub struct Redirect<'a> {
    /// The number before the operator, unless it is that of standard input or output. `{name}` has
    /// the shell pick a number and put it in that variable.
    pub descriptor: Option<&'a str>,
    pub kind: RedirectKind<'a>,
}

pub enum RedirectKind<'a> {
    Read(RawWord<'a>),
    Write {
        to: RawWord<'a>,
        appends: bool,
    },
    /// `3<>file`.
    ReadWrite(RawWord<'a>),
    /// `>&3`, `>&$fd` or `>&file`.
    WriteTo(RawWord<'a>),
    /// `<&3`, with that number.
    ReadFrom(&'a str),
    /// `>&2`, `2>&1` and `>&-`.
    Duplicate,
    HereString(RawWord<'a>),
    /// The body comes after the end of the line, and is filled in then.
    HereDocument {
        body: Rc<OnceCell<Part<'a>>>,
        indented: bool,
    },
}

/// The length of the variable name that `text` starts with.
pub fn name_length(text: &str) -> usize {
    match text.starts_with(|c: char| c.is_ascii_digit()) {
        true => 0,
        false => text.bytes().take_while(|&b| b.is_ascii_alphanumeric() || b == b'_').count(),
    }
}
