//! Groups, conditionals, loops and function definitions.

use super::cursor::{Parser, is_boundary};
use super::{Node, RawWord, name_length};
use crate::Error;

impl<'a> Parser<'a> {
    pub fn at_compound(&self) -> bool {
        self.peek() == Some(b'(')
            || matches!(
                self.keyword(),
                "{" | "[[" | "if" | "while" | "until" | "for" | "select" | "case" | "function"
            )
    }

    pub fn compound(&mut self) -> Result<Node<'a>, Error> {
        if !self.at_nested_subshell()
            && let Some(arithmetic) = self.arithmetic()?
        {
            return Ok(Node::Test(vec![RawWord { source: "", parts: vec![arithmetic] }]));
        }
        if self.eat("(") {
            return Ok(Node::Subshell(self.parenthesized()?));
        }
        match self.take(self.keyword().len()) {
            "{" => Ok(Node::Group(Box::new(self.list_before("}")?))),
            "[[" => self.test(),
            "if" => self.conditional(),
            "while" | "until" => self.list().and_then(|condition| self.repeated(condition)),
            "for" | "select" => self.for_loop(),
            "case" => self.case(),
            _ => {
                self.skip_blanks();
                let name = self.take_until(is_boundary);
                self.skip_blanks();
                self.eat_empty_parentheses();
                self.function_body(name)
            }
        }
    }

    /// Whether `((` is followed by a word and an argument. That is not arithmetic, and `dash` runs it
    /// as two subshells.
    fn at_nested_subshell(&self) -> bool {
        let Some(inner) = self.rest.strip_prefix("((") else { return false };
        let inner = inner[..inner.floor_char_boundary(64)].trim_start_matches(['(', ' ']);
        let after = &inner.as_bytes()[name_length(inner)..];
        matches!(after, [b' ', b'a'..=b'z', ..] | [b' ', b'-', b'a'..=b'z' | b'R', ..])
    }

    /// The commands after an opening parenthesis, and the closing one.
    pub fn parenthesized(&mut self) -> Result<Box<Node<'a>>, Error> {
        let list = self.list()?;
        self.expect(")");
        Ok(Box::new(list))
    }

    fn list_before(&mut self, keyword: &str) -> Result<Node<'a>, Error> {
        let list = self.list()?;
        self.expect_keyword(keyword);
        Ok(list)
    }

    pub fn function_body(&mut self, name: &'a str) -> Result<Node<'a>, Error> {
        self.skip_lines()?;
        let (start, pending) = (self.rest, self.pending.len());
        let node = self.command()?;
        let function = Node::Function { name, body: self.since(start) };
        // A here-document that starts after the body's end is not in its text, so it counts now.
        Ok(if self.pending.len() > pending { Node::List(vec![function, node]) } else { function })
    }

    fn test(&mut self) -> Result<Node<'a>, Error> {
        let mut words = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok(Node::Test(words));
            }
            match self.word()? {
                Some(word) => words.push(word),
                None if matches!(self.peek(), None | Some(b';')) => break,
                None => _ = self.take(1),
            }
        }
        self.malformed = true;
        Ok(Node::Test(words))
    }

    fn conditional(&mut self) -> Result<Node<'a>, Error> {
        let mut branches = vec![(Some(self.list_before("then")?), self.list()?)];
        while self.eat_keyword("elif") {
            branches.push((Some(self.list_before("then")?), self.list()?));
        }
        if self.eat_keyword("else") {
            branches.push((None, self.list()?));
        }
        self.expect_keyword("fi");
        Ok(Node::Branches(branches))
    }

    fn repeated(&mut self, condition: Node<'a>) -> Result<Node<'a>, Error> {
        Ok(Node::Loop(Box::new(Node::Branches(vec![(Some(condition), self.loop_body()?)]))))
    }

    fn loop_body(&mut self) -> Result<Node<'a>, Error> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_keyword("{") {
            return self.list_before("}");
        }
        self.expect_keyword("do");
        self.list_before("done")
    }

    fn for_loop(&mut self) -> Result<Node<'a>, Error> {
        self.skip_blanks();
        if self.rest.starts_with("((") {
            return self.compound().and_then(|head| self.repeated(head));
        }
        let name = self.take_until(is_boundary);
        self.skip_lines()?;
        let words = if self.eat_keyword("in") { Some(self.words()?) } else { None };
        Ok(Node::For { name, words, body: Box::new(self.loop_body()?) })
    }

    fn words(&mut self) -> Result<Vec<RawWord<'a>>, Error> {
        std::iter::from_fn(|| self.word().transpose()).collect()
    }

    fn case(&mut self) -> Result<Node<'a>, Error> {
        let mut patterns = Vec::from_iter(self.word()?);
        self.skip_lines()?;
        self.expect_keyword("in");
        let mut arms = Vec::new();
        loop {
            self.skip_lines()?;
            if self.keyword() == "esac" {
                break;
            }
            self.count()?;
            self.eat("(");
            patterns.extend(self.words()?);
            while self.eat("|") {
                patterns.extend(self.words()?);
            }
            self.expect(")");
            let is_default = patterns.last().is_some_and(|pattern| pattern.source == "*");
            let test = Node::Test(std::mem::take(&mut patterns));
            arms.push(match is_default {
                true => (None, Node::List(vec![test, self.list()?])),
                false => (Some(test), self.list()?),
            });
            if self.eat_any(";;& ;; ;&").is_none() {
                break;
            }
        }
        self.expect_keyword("esac");
        arms.extend(patterns.pop().map(|word| (Some(Node::Test(vec![word])), Node::List(vec![]))));
        Ok(Node::Branches(arms))
    }
}
