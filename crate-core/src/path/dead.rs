//! Finds the statements that can never run, by following every kind of value that each name may hold.

use super::lexer::Lexeme;
use super::program::{Instruction, REGISTERS};
use super::{Call, PathError, Place, Verb};
use crate::node::Value;

/// What can be so where a path runs.
#[derive(Clone, Copy)]
pub(crate) struct Possible {
    pub cold: bool,
    pub remote: bool,
    /// Whether any path stores `pending`.
    pub pending: bool,
}

pub(super) struct Statement<'a> {
    pub first: Lexeme<'a>,
    /// Those after the first, which for an `if` hold its test.
    pub words: [&'a str; 4],
    /// Its first instruction.
    pub start: usize,
    pub way: Way,
}

/// How a statement is come to from another, which is given by its index.
#[derive(Clone, Copy, Default)]
pub(super) enum Way {
    #[default]
    First,
    After(usize),
    Inside(usize),
    Else(usize),
}

/// For each name, a bit for each kind of value that it may hold.
type Kinds = [u8; REGISTERS];

fn replies(call: &Call, possible: Possible) -> u8 {
    use Value as V;
    let values: &[Value] = match (call.place, call.verb) {
        (Place::Everywhere, _) => &[V::OK],
        (Place::App, _) => &[V::MARKER],
        (Place::Markers | Place::Recent, Verb::Get) | (_, Verb::ReadCritical) => {
            &[V::MARKER, V::MISS, V::DOWN]
        }
        (_, Verb::Get) => &[V::MARKER, V::MISS, V::PENDING, V::DOWN],
        (_, Verb::LeaseGet) => &[V::MARKER, V::MISS, V::PENDING, V::WAIT, V::DOWN],
        (_, Verb::Store(_)) => &[V::OK, V::REFUSED, V::DOWN],
        (_, Verb::Delete) => &[V::OK, V::DOWN],
        (_, Verb::Read | Verb::Write) => &[V::MARKER, V::DOWN],
    };
    let values = values.iter().filter(|&&value| possible.pending || value != V::PENDING);
    values.fold(0, |kinds, value| kinds | 1 << value.kind())
}

/// For each instruction, whether a client can come to it. A cluster may stop being cold at any time.
fn reached(code: &[Instruction], possible: Possible, remote: bool) -> Vec<bool> {
    let mut known: Vec<Kinds> = vec![[0; REGISTERS]; code.len()];
    let mut work = vec![(0, [1 << Value::UNSET.kind(); REGISTERS])];
    while let Some((at, arriving)) = work.pop() {
        let mut kinds: Kinds = std::array::from_fn(|name| known[at][name] | arriving[name]);
        if std::mem::replace(&mut known[at], kinds) == kinds {
            continue;
        }
        let mut go = |to: u16, kinds| work.push((usize::from(to), kinds));
        let next = at as u16 + 1;
        match code[at] {
            Instruction::Call(call) => {
                kinds[usize::from(call.into)] = replies(&call, possible);
                go(next, kinds);
            }
            Instruction::IfName { name, next } => {
                let held = kinds[usize::from(name)];
                for kind in (0..Value::KINDS).filter(|kind| held >> kind & 1 != 0) {
                    kinds[usize::from(name)] = 1 << kind;
                    go(next[kind], kinds);
                }
            }
            Instruction::IfCold { otherwise } if !possible.cold => go(otherwise, kinds),
            Instruction::IfRemote { otherwise } => go(if remote { next } else { otherwise }, kinds),
            Instruction::IfCold { otherwise: to } | Instruction::EndRepeat { start: to, .. } => {
                go(to, kinds);
                go(next, kinds);
            }
            Instruction::Jump(to) => go(to, kinds),
            Instruction::Sleep(_) | Instruction::Repeat { .. } => go(next, kinds),
            Instruction::Return(_) => {}
        }
    }
    known.iter().map(|kinds| kinds[0] != 0).collect()
}

pub(super) fn find(code: &[Instruction], statements: &[Statement], possible: Possible) -> Vec<PathError> {
    let reached = [false, possible.remote].map(|remote| reached(code, possible, remote));
    let runs = |statement: &Statement| reached.iter().any(|reached| reached[statement.start]);
    let note = |statement: &Statement| {
        let (Way::After(from) | Way::Inside(from) | Way::Else(from)) = statement.way else { return None };
        let Statement { first, words, .. } =
            Some(&statements[from]).filter(|it| runs(it) && !runs(statement))?;
        let test = match words {
            ["cold" | "remote", ..] => words[0].into(),
            [_, _, "not", _] => words.join(" "),
            _ => words[..3].join(" "),
        };
        let why = match (statement.way, first.text, words[0]) {
            (Way::After(_), "return" | "break", _) => format!("it follows a `{}`", first.text),
            (Way::After(_), ..) => format!("nothing gets past the `{}` before it", first.text),
            (Way::Else(_), ..) => format!("`{test}` is always true there"),
            (_, _, "cold") => "no cluster of this scenario is ever cold".into(),
            (_, _, "remote") if !possible.remote => "no region of this scenario has a replica".into(),
            _ => format!("`{test}` is never true there"),
        };
        Some(PathError { offset: statement.first.offset, message: format!("this can never run: {why}") })
    };
    statements.iter().filter_map(note).collect()
}
