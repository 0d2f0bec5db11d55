//! A script's own functions, which are read when they are called, with their arguments.

use std::rc::Rc;

use super::tokens::Token::{Name, Sign};
use super::tokens::tokens;
use super::{Reader, Value};
use crate::eval::Result;

/// After this many calls with different arguments, a function's arguments count as unknown.
const MAX_CALLS: usize = 32;

pub struct Function {
    /// From its parameters to the end of its body.
    source: Rc<str>,
    /// The arguments that it has been read with.
    calls: Vec<Vec<Value>>,
    is_running: bool,
}

impl Reader<'_, '_> {
    pub fn define(&mut self, name: &str, source: &str) {
        let function = || Function { source: source.into(), calls: Vec::new(), is_running: false };
        self.functions.entry(name.into()).or_insert_with(function);
    }

    /// Reads the function `name`, if the script has one.
    pub fn call(&mut self, name: &str, args: &[Value]) -> Result<bool> {
        let Some(function) = self.functions.get_mut(name) else { return Ok(false) };
        let args = if function.calls.len() < MAX_CALLS { args } else { &[] };
        if function.is_running || function.calls.iter().any(|call| call == args) {
            return Ok(true);
        }
        function.calls.push(args.to_vec());
        function.is_running = true;
        let source = function.source.clone();
        let (head, body) = source.split_once(')').unwrap_or((&source, ""));
        let head_tokens = tokens(self.language, head)?;
        let parameters = head_tokens.windows(2).filter_map(|pair| match *pair {
            [Sign(b'(' | b',' | b'*' | b'\n'), Name(name)] => Some(name),
            _ => None,
        });
        let hidden: Vec<_> = parameters.map(|name| (name, self.variables.remove(name))).collect();
        // This sets the default values.
        self.read(head)?;
        for ((name, _), value) in hidden.iter().zip(args) {
            self.bind(name, Some(value.clone()));
        }
        self.read(body)?;
        hidden.into_iter().for_each(|(name, value)| self.bind(name, value));
        self.functions.entry(name.into()).and_modify(|function| function.is_running = false);
        Ok(true)
    }

    /// Reads the functions that no call has named, since they may be called in other ways.
    pub fn read_uncalled_functions(&mut self) -> Result {
        let mut names: Vec<_> = self.functions.keys().cloned().collect();
        // Those without parameters go first: they may call the others.
        names.sort_by_key(|name| !self.functions[name].source.starts_with("()"));
        for name in names {
            if self.functions[&name].calls.is_empty() {
                self.call(&name, &[])?;
            }
        }
        Ok(())
    }
}
