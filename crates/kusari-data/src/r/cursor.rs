//! A position in R or WinBUGS text, and its words.

use unicode_ident::{is_xid_continue, is_xid_start};

use crate::DataError;
use crate::column::is_invisible;
use crate::error::{Result, quote};

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    text: &'a str,
    /// What is left, starting at a token.
    pub rest: &'a str,
    /// The blanks and comments just before `rest`.
    pub gap: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut cursor = Cursor { text, rest: text, gap: "" };
        cursor.advance(0);
        cursor
    }

    /// Moves past `length` bytes and the gap after them.
    pub fn advance(&mut self, length: usize) {
        let after = &self.rest[length..];
        self.rest = after.trim_start_matches(is_invisible);
        while self.rest.starts_with('#') {
            self.rest =
                self.rest.trim_start_matches(|c| c != '\n' && c != '\r').trim_start_matches(is_invisible);
        }
        self.gap = &after[..after.len() - self.rest.len()];
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        let found = self.rest.starts_with(symbol);
        if found {
            self.advance(symbol.len());
        }
        found
    }

    /// A bare name, if one comes next.
    pub fn word(&mut self) -> Option<&'a str> {
        let mut chars = self.rest.chars();
        if !chars
            .next()
            .is_some_and(|c| is_xid_start(c) || c == '.' && chars.next().is_some_and(is_xid_start))
        {
            return None;
        }
        let word =
            &self.rest[..self.rest.find(|c| c != '.' && !is_xid_continue(c)).unwrap_or(self.rest.len())];
        self.advance(word.len());
        Some(word)
    }

    /// A string or a quoted name, if one comes next and is closed.
    pub fn string(&mut self) -> Option<String> {
        let mut chars = self.rest.char_indices();
        let (_, mark) = chars.next().filter(|(_, c)| matches!(c, '"' | '\'' | '`'))?;
        let mut text = String::new();
        loop {
            match chars.next()? {
                (at, c) if c == mark => {
                    self.advance(at + 1);
                    return Some(text);
                }
                (_, '\\') => text.push(match chars.next()?.1 {
                    'b' => '\u{8}',
                    'f' => '\u{c}',
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'u' => {
                        let digits: String = chars.by_ref().take(4).map(|(_, digit)| digit).collect();
                        char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                    }
                    other => other,
                }),
                (_, c) => text.push(c),
            }
        }
    }

    /// A name, bare or quoted, with one of `signs` after it. The cursor moves only if both are there.
    pub fn name_before(&mut self, signs: &[&str]) -> Option<String> {
        let mut ahead = *self;
        let name = ahead.word().map(str::to_owned).or_else(|| ahead.string())?;
        signs.iter().any(|sign| ahead.eat(sign)).then(|| {
            *self = ahead;
            name
        })
    }

    /// A number with no sign, and whether it has R's integer suffix `L`.
    pub fn number(&mut self) -> Result<(f64, bool)> {
        let bytes = self.rest.as_bytes();
        let continues = |&at: &usize| match bytes[at] {
            b'+' | b'-' => at > 0 && matches!(bytes[at - 1], b'e' | b'E'),
            byte => byte == b'.' || byte.is_ascii_alphanumeric(),
        };
        let text = &self.rest[..(0..bytes.len()).take_while(continues).count()];
        let digits = text.strip_suffix('L').unwrap_or(text);
        let value = digits.parse().map_err(|_| {
            self.unexpected("a value", "write a number such as 1.5 or -2e-3, or NA if it is missing")
        })?;
        self.advance(text.len());
        Ok((value, digits.len() < text.len()))
    }

    /// Passes over numbers that each have a comma straight after them, as most of a data file is, and says
    /// whether all are integers. It stops at anything else, which is left for the general reader.
    pub fn plain_numbers(&mut self, numbers: &mut Vec<f64>) -> bool {
        let (mut rest, mut integers) = (self.rest, true);
        loop {
            let is_plain = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b'+' | b'e' | b'E');
            let (digits, after) = rest.split_at(rest.bytes().take_while(is_plain).count());
            let suffixed = after.strip_prefix('L');
            let (Ok(number), Some(next)) = (digits.parse(), suffixed.unwrap_or(after).strip_prefix(','))
            else {
                self.advance(self.rest.len() - rest.len());
                return integers;
            };
            numbers.push(number);
            integers &= suffixed.is_some();
            rest = next.trim_ascii_start();
        }
    }

    /// Takes time in proportion to the position, so it is for messages only.
    pub fn line(&self) -> usize {
        1 + self.text[..self.text.len() - self.rest.len()].matches('\n').count()
    }

    pub fn error(&self, message: impl Into<String>, fix: &str) -> DataError {
        DataError::new(message, fix).on_line(self.line())
    }

    pub fn unexpected(&self, expected: &str, fix: &str) -> DataError {
        let found = self.rest.split_whitespace().next().map_or("the end of the text".to_owned(), quote);
        self.error(format!("expected {expected}, found {found}"), fix)
    }
}
