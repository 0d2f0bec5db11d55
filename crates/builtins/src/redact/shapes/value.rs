//! Where a value ends, and whether it is data or may be code.

use super::code::is_expression;
use super::link::{Link, opening};
use super::scan::{REACH, head, last_word, line_so_far, rest_of_line, skip, unnumbered};
use crate::redact::class::Class;
use crate::redact::random::{has_digit, is_random};

/// What a token with no quotes may be made of.
const IN_TOKEN: Class = Class::ANY.and("%");
/// The same for one that ends at a space.
const IN_WORD: Class = IN_TOKEN.and("!@#$^&*?:|");
/// The longest password that is taken with any punctuation in it.
const LONGEST_PASSWORD: usize = 256;

/// A name and the text on both sides of it.
pub struct Named<'t> {
    pub before: &'t str,
    pub name: &'t str,
    pub link: Link,
    /// Whether a quote closes right after the name.
    pub is_quoted: bool,
    /// Whether the name may be a password's, whose value can hold any character.
    pub is_for_password: bool,
}

/// The value of a name.
pub struct Value<'t> {
    pub text: &'t str,
    /// Whether it is surely data. Otherwise a word may be a variable or a type.
    pub is_data: bool,
}

/// What the name is a part of.
#[derive(Clone, Copy, PartialEq)]
enum Setting {
    /// It starts a word of its own.
    Word,
    /// It starts a string that has this quote, as in `"PASSWORD=…"`.
    String(u8),
    /// It follows a `;`, as in a connection string.
    List,
    /// It is in a URL.
    Url,
    /// It follows an operator or a bracket.
    Code,
}

impl<'t> Named<'t> {
    /// The value that `text` starts with. The error is what was read of something else.
    pub fn value(&self, text: &'t str) -> Result<Value<'t>, &'t str> {
        let (quote, rest) = opening(text);
        let rest = after_scheme(rest);
        // A type stands between a declaration's name and its `=`.
        if self.link == Link::Colon
            && text[Class::WORD.prefix(head(text, REACH)).len()..].starts_with(" = ")
        {
            return Err(&text[..0]);
        }
        let data = |text| Value { text, is_data: true };
        // The default in `${PASSWORD:-…}`.
        if let Some(default) = text.strip_prefix('-').filter(|_| self.before.ends_with("${")) {
            return rest_of_line(default, LONGEST_PASSWORD)
                .split_once('}')
                .map(|it| data(it.0))
                .ok_or(&text[..0]);
        }
        match (quote, self.link) {
            // The string that the name is in ends here: `"password=" + value`.
            (Some(quote), _)
                if self.setting() == Setting::String(quote) && !text.starts_with('\\') =>
            {
                Err(&rest[..0])
            }
            (Some(quote), _) => self.quoted(rest, quote, text.starts_with('\\')).map(data),
            (None, Link::Element) => element_text(rest).map(data),
            (None, _) => self.any_characters(rest).map_or_else(|| self.token(rest), Ok),
        }
    }

    fn setting(&self) -> Setting {
        let path = const { Class::NAME.and(".$") }.suffix(self.before, REACH);
        match self.before.as_bytes()[..self.before.len() - path.len()] {
            [.., quote @ (b'"' | b'\'' | b'`')] if !self.is_quoted => Setting::String(quote),
            [.., b';'] | [.., b';', b' '] if path.is_empty() && self.link == Link::Tight => {
                Setting::List
            }
            [.., b' ', b'/'] => Setting::Word,
            // The value of an option may be a setting: `--from-literal=password=…`.
            [.., b'='] if last_word(self.before).starts_with("--") => Setting::Word,
            [.., b'?' | b'&' | b'/'] => Setting::Url,
            [.., b'{' | b'(' | b',' | b';' | b')' | b']' | b'=' | b'|' | b'!'] => Setting::Code,
            _ => Setting::Word,
        }
    }

    /// What stands before the name on its line.
    fn indent(&self) -> &'t str {
        let line = line_so_far(self.before, 2 * REACH);
        unnumbered(&line[..line.len() - const { Class::NAME.and(".") }.suffix(line, REACH).len()])
    }

    /// The string up to `quote`. One with spaces is prose, unless it may be a passphrase.
    fn quoted(&self, text: &'t str, quote: u8, is_escaped: bool) -> Result<&'t str, &'t str> {
        let bytes = text.as_bytes();
        let mut length = 0;
        while let Some(&c) = bytes.get(length).filter(|&&c| c != quote) {
            let is_in_passphrase = self.is_for_password && c >= b' ' && length < LONGEST_PASSWORD;
            if !c.is_ascii_graphic() && !is_in_passphrase {
                // `cut` or the agent may have shortened the line.
                let start = head(text, length);
                let is_cut = c == b'\n' && Class::ALNUM.covers(start) && is_random(start);
                return if is_cut { Ok(start) } else { Err(start) };
            }
            let is_escape = !is_escaped && c == b'\\' && quote == b'"';
            length +=
                1 + usize::from(is_escape && matches!(bytes.get(length + 1), Some(b'"' | b'\\')));
        }
        Ok(first_line(&text[..length]).trim_end_matches('\\'))
    }

    /// The value with no quotes and any punctuation, where a password can stand like that.
    fn any_characters(&self, text: &'t str) -> Option<Value<'t>> {
        let is_variable = !self.name.contains(char::is_lowercase);
        let may_be_one = self.is_for_password || (is_variable && self.link == Link::Tight);
        let setting = may_be_one.then(|| self.setting())?;
        let length = text.bytes().take(LONGEST_PASSWORD).take_while(|&c| c > b' ').count();
        if length == LONGEST_PASSWORD || matches!(setting, Setting::Url | Setting::Code) {
            return None;
        }
        if let Some(text) = app_password(text) {
            return Some(Value { text, is_data: true });
        }
        let mut word = before_next_field(first_line(&text[..length]));
        let after = skip(&text[word.len()..], b" \t");
        let ends_line =
            matches!(after.as_bytes(), [] | [b'\r' | b'\n' | b'#', ..] | [b'\\', b'n', ..]);
        let indent = self.indent();
        let is_whole_line = ends_line && matches!(indent.trim(), "" | "-" | "#" | "export" | "ENV");
        word = match setting {
            Setting::String(quote) if is_variable => before_closing(word, quote),
            Setting::String(quote) => before_closing(word, quote).split(';').next()?,
            Setting::List => before_enclosing_quote(field_of_list(word, text)),
            _ if is_whole_line => word,
            _ => before_enclosing_quote(word),
        };
        let is_env_line = is_whole_line && is_variable && self.link == Link::Tight;
        let is_setting = match setting {
            Setting::Word => is_env_line && indent.is_empty() && !word.ends_with(')'),
            _ => self.link == Link::Tight && self.name.starts_with(char::is_uppercase),
        };
        // Code has spaces around its `=`, or seldom a name such as `Maple.Tree9` after it.
        let is_chosen = self.link == Link::Tight
            && word.starts_with(char::is_uppercase)
            && word.ends_with(char::is_numeric);
        if !is_setting && !is_chosen && is_expression(word) {
            return None;
        }
        if !is_whole_line && setting == Setting::Word {
            word = word.trim_end_matches(['.', ',', ';', ':']);
        } else if !is_variable && self.link == Link::Tight {
            word = word.trim_end_matches([',', ';']);
        }
        // `user_input` and `userInput` are names in code, and `sunshine` is less likely one.
        let is_name =
            Class::WORD.covers(word) && !word.bytes().skip(1).all(|c| c.is_ascii_lowercase());
        let is_data = (has_digit(word) && word.len() >= 6 && !word.contains('_'))
            || match self.link {
                Link::Tight => is_variable || self.name.starts_with('-') || !is_name,
                Link::Colon => is_whole_line && (is_variable || !is_name),
                Link::Sign => is_whole_line && indent.is_empty() && !is_name,
                Link::Space => ends_line || after.starts_with('-'),
                Link::Field | Link::Element | Link::Item | Link::Cell => true,
            };
        Some(Value { text: word, is_data })
    }

    /// The value with no quotes and little punctuation. The error is what was read of code.
    fn token(&self, text: &'t str) -> Result<Value<'t>, &'t str> {
        let is_in_url = matches!(self.before.as_bytes(), [.., b'?' | b'&' | b';' | b'/']);
        let class = if is_in_url || self.link == Link::Space { &IN_TOKEN } else { &IN_WORD };
        let token = IN_TOKEN.prefix(text);
        // The value may turn out to be only `token`, so reading on without a limit is quadratic.
        let punctuated = class.prefix(head(&text[token.len()..], LONGEST_PASSWORD));
        let word = &text[..token.len() + punctuated.len()];
        let is_whole = matches!(text.as_bytes().get(word.len()), None | Some(..=b' ' | b'\\'));
        let maybe_code = |text| Ok(Value { text, is_data: false });
        if is_whole && !word.contains("::") {
            return maybe_code(before_next_field(word).trim_end_matches(['.', ':']));
        }
        let is_name = token.len() < 20 || token.contains('.');
        match text.as_bytes()[token.len()..] {
            [b'<', b'\'' | b'A'..=b'Z', ..] => Err(word),
            [b'(' | b'[' | b'{', ..] | [b':', b':', ..] | [b'!', b'(' | b'[', ..] => Err(word),
            [b',' | b';' | b')', ..] if self.link != Link::Tight && is_name => Err(word),
            _ => maybe_code(token.trim_end_matches('.')),
        }
    }
}

/// `value` without the word that names an HTTP authentication scheme. `Bearer` is a name itself.
pub fn after_scheme(value: &str) -> &str {
    let scheme = Class::NAME.prefix(head(value, 16));
    let Some(rest) = value[scheme.len()..].strip_prefix(' ') else { return value };
    let is_scheme = matches!(
        scheme,
        "Basic" | "basic" | "Bot" | "OAuth" | "SSWS" | "FlyV1" | "Splunk" | "token"
    ) || scheme.ends_with("Token")
        || scheme.ends_with("Key");
    if is_scheme { rest } else { value }
}

/// The rest of the line, if it is four groups of four small letters. Google shows the passwords for
/// apps like that, and people keep the spaces.
fn app_password(text: &str) -> Option<&str> {
    let line = text.get(4..5).filter(|&it| it == " ").map(|_| rest_of_line(text, REACH))?;
    let is_group = |group: &str| group.len() == 4 && group.bytes().all(|c| c.is_ascii_lowercase());
    (line.split(' ').all(is_group) && line.split(' ').count() == 4 && is_random(line))
        .then_some(line)
}

/// The text of an XML element, if it is one word.
fn element_text(text: &str) -> Result<&str, &str> {
    let word = &text[..text.bytes().take_while(|&c| c > b' ' && c != b'<').count()];
    let is_closed = skip(&text[word.len()..], b" \t\r\n").starts_with("</");
    if is_closed { Ok(word.trim_end_matches("]]>")) } else { Err(word) }
}

/// `text` up to a line break that is written as `\n` or `\r`.
fn first_line(text: &str) -> &str {
    let is_break = |at: &usize| {
        matches!(text.as_bytes()[at + 1..], [b'n' | b'r', ..]) && !text[..*at].ends_with('\\')
    };
    &text[..memchr::memchr_iter(b'\\', text.as_bytes()).find(is_break).unwrap_or(text.len())]
}

/// `word` up to the next field of a form or a list: `…&scope=read`, `…;Encrypt=true`.
fn before_next_field(word: &str) -> &str {
    let starts_field = |&(at, _): &(usize, &str)| {
        let rest = rest_of_line(&word[at + 1..], REACH);
        let name = Class::WORD.prefix(rest);
        name.len() > 2
            && rest[name.len()..].starts_with('=')
            && !has_digit(name)
            && !is_random(name)
    };
    word.match_indices(['&', ';', ',']).find(starts_field).map_or(word, |(at, _)| &word[..at])
}

/// The field of a connection string that `text` starts with. It may be longer than its first `word`,
/// if it has a space in it or, in braces, a semicolon.
fn field_of_list<'t>(word: &'t str, text: &'t str) -> &'t str {
    let line = rest_of_line(text, 64);
    let braced = line.find("};").filter(|_| line.starts_with('{')).map(|end| &line[1..end]);
    let field = line.split_once(';').map(|it| it.0).filter(|it| !it.contains(['"', '\'']));
    braced.or(field).unwrap_or_else(|| word.split(';').next().unwrap_or(word))
}

/// `word` up to the `quote` that closes the string that it is in.
fn before_closing(word: &str, quote: u8) -> &str {
    let closes = |&at: &usize| {
        let is_escaped = (at - word[..at].trim_end_matches('\\').len()) % 2 == 1;
        !is_escaped || matches!(word.as_bytes()[at + 1..], [b',', b'\\', b'"', ..] | [b']', ..])
    };
    let end = memchr::memchr_iter(quote, word.as_bytes()).find(closes);
    end.map_or(word, |end| word[..end].trim_end_matches('\\'))
}

/// `word` without the end of a string or an element that it is the last word of: `…");`.
fn before_enclosing_quote(word: &str) -> &str {
    let closes = |&(at, _): &(usize, &str)| {
        matches!(
            word.as_bytes()[at + 1..],
            [] | [b',' | b';' | b')' | b']' | b'}' | b'/' | b'>' | b'.', ..]
        )
    };
    let end = word.match_indices(['"', '\'', '`']).find(closes).map(|(at, _)| at);
    end.or_else(|| word.find("</").filter(|_| word.ends_with('>')))
        .map_or(word, |end| word[..end].trim_end_matches('\\'))
}
