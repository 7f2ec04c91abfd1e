#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    /// Digits, with any unit that follows them.
    Number,
    Symbol,
    /// A semicolon or the end of a line.
    Separator,
    End,
}

#[derive(Clone, Copy)]
pub(super) struct Lexeme<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub offset: usize,
    /// From 1.
    pub line: u16,
}

impl Lexeme<'_> {
    /// How an error names this.
    pub(crate) fn described(&self) -> String {
        match self.text {
            "" => "the end of the path".into(),
            "\n" => "the end of the line".into(),
            text => format!("`{text}`"),
        }
    }
}

/// Splits any text, and leaves it to the compiler to say what is wrong. The last lexeme is `End`.
pub(crate) fn lex(text: &str) -> Vec<Lexeme<'_>> {
    let mut lexemes = Vec::new();
    let (mut offset, mut line) = (0, 1);
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let run = |belongs: fn(char) -> bool| rest.find(|c| !belongs(c)).unwrap_or(rest.len());
        let (kind, length) = match first {
            '#' => (None, run(|c| c != '\n')),
            '\n' | ';' => (Some(Kind::Separator), 1),
            '0'..='9' => (Some(Kind::Number), run(|c| is_word(c) || c == '.')),
            _ if is_word(first) => (Some(Kind::Word), run(is_word)),
            _ => ((!first.is_whitespace()).then_some(Kind::Symbol), first.len_utf8()),
        };
        lexemes.extend(kind.map(|kind| Lexeme { kind, text: &rest[..length], offset, line }));
        line += u16::from(first == '\n');
        offset += length;
    }
    lexemes.push(Lexeme { kind: Kind::End, text: "", offset: text.trim_end().len(), line });
    lexemes
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
