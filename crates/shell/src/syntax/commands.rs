//! Lists, chains, pipelines and simple commands.

use super::cursor::Parser;
use super::{Link, Node};
use crate::Error;

impl<'a> Parser<'a> {
    /// All of the text. A token that closes nothing is skipped.
    pub fn script(&mut self) -> Result<Node<'a>, Error> {
        let mut lists = vec![self.list()?];
        while !self.rest.is_empty() {
            self.count()?;
            self.malformed = true;
            self.take(self.keyword().len().max(1));
            lists.push(self.list()?);
        }
        Ok(Node::List(lists))
    }

    /// Commands up to a token that closes something.
    pub fn list(&mut self) -> Result<Node<'a>, Error> {
        let mut nodes = Vec::new();
        loop {
            self.skip_lines()?;
            if self.at_list_end() {
                return Ok(Node::List(nodes));
            }
            let node = self.chain()?;
            if self.eat("&") {
                nodes.push(Node::Subshell(Box::new(node)));
                continue;
            }
            nodes.push(node);
            if !self.at_list_end() {
                self.eat(";");
            }
        }
    }

    fn at_list_end(&self) -> bool {
        matches!(self.rest.as_bytes(), [] | [b')', ..] | [b';', b';' | b'&', ..])
            || matches!(
                self.keyword(),
                "}" | "then" | "elif" | "else" | "fi" | "do" | "done" | "esac"
            )
    }

    fn chain(&mut self) -> Result<Node<'a>, Error> {
        let first = self.pipeline()?;
        let mut others = Vec::new();
        while let Some(token) = self.eat_any("&& ||") {
            self.skip_lines()?;
            others.push((if token == "&&" { Link::And } else { Link::Or }, self.pipeline()?));
        }
        Ok(if others.is_empty() { first } else { Node::Chain(Box::new(first), others) })
    }

    fn pipeline(&mut self) -> Result<Node<'a>, Error> {
        let mut negated = false;
        while self.eat_keyword("!") {
            negated = true;
            self.skip_blanks();
        }
        let mut node = self.command()?;
        let mut stages = Vec::new();
        while !self.rest.starts_with("||") && self.eat_any("|& |").is_some() {
            self.skip_lines()?;
            stages.push(std::mem::replace(&mut node, self.command()?));
        }
        if !stages.is_empty() {
            stages.push(node);
            node = Node::Pipeline(stages);
        }
        Ok(if negated { Node::Not(Box::new(node)) } else { node })
    }

    pub fn command(&mut self) -> Result<Node<'a>, Error> {
        self.count()?;
        if !self.at_compound() {
            return self.simple();
        }
        let node = self.nested(Self::compound)?;
        let mut redirects = Vec::new();
        while let Some(redirect) = self.redirect()? {
            redirects.push(redirect);
        }
        Ok(if redirects.is_empty() { node } else { Node::Redirected(Box::new(node), redirects) })
    }

    fn simple(&mut self) -> Result<Node<'a>, Error> {
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        loop {
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if let Some(word) = self.word()? {
                words.push(word);
            } else {
                break;
            }
            // These keywords may stand before a compound command, `coproc` with a name.
            let prefixes = match &words[..] {
                [first] => matches!(first.source, "time" | "coproc"),
                [first, second] => {
                    first.source == "coproc" || (first.source, second.source) == ("time", "-p")
                }
                _ => false,
            };
            self.skip_blanks();
            if prefixes && (self.at_compound() || self.keyword() == "!") {
                return Ok(Node::List(vec![Node::Test(words), self.nested(Self::pipeline)?]));
            }
        }
        if let [name] = &words[..]
            && self.eat_empty_parentheses()
        {
            return self.nested(|parser| parser.function_body(name.source));
        }
        self.malformed |= self.peek() == Some(b'(') || (words.is_empty() && redirects.is_empty());
        Ok(Node::Simple(words, redirects))
    }

    pub fn eat_empty_parentheses(&mut self) -> bool {
        let after =
            self.rest.strip_prefix('(').and_then(|rest| rest.trim_start().strip_prefix(')'));
        after.map(|rest| self.rest = rest).is_some()
    }
}
