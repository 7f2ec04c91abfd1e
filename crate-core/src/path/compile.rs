use super::dead::{self, Possible, Statement, Way};
use super::lexer::{Kind, Lexeme, lex};
use super::program::{
    DISCARD, Instruction, MOST_AGE_TESTS, MOST_NAMES, MOST_NESTED_REPEATS, NOTHING, Operand,
};
use super::vocabulary::{KEYWORDS, PLACES, WORDS, verbs_of};
use super::{Call, Place, Program, Role, Test, Verb};
use crate::words::grouped;
use crate::{TimeRange, suggest};

const LONGEST_TEXT: usize = 16_384;
const DEEPEST_NESTING: usize = 32;
/// Statements that one run could execute, counting each as often as its repeats allow.
const MOST_STEPS: u64 = 10_000;

/// The target of a jump to code that is not compiled yet.
const LATER: u16 = u16::MAX;

const NAME_THE_RESULT: &str = "give this call's result a name first, as in `v = db.read()`";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathError {
    /// In bytes from the start of the path.
    pub offset: usize,
    pub message: String,
}

type Compiled<T = ()> = Result<T, PathError>;

fn fail<T>(at: Lexeme, message: impl Into<String>) -> Compiled<T> {
    Err(PathError { offset: at.offset, message: message.into() })
}

impl Program {
    pub fn compile(text: &str, role: Role) -> Compiled<Program> {
        let compiler = Compiler::run(text, role)?;
        Ok(Program::new(compiler.code, text, compiler.steps as usize))
    }

    /// The first statement of each stretch that can never run, and why. A path with an error has none.
    pub(crate) fn dead_statements(text: &str, role: Role, possible: Possible) -> Vec<PathError> {
        Compiler::run(text, role).map_or(Vec::new(), |it| dead::find(&it.code, &it.statements, possible))
    }
}

impl<'a> Compiler<'a> {
    fn run(text: &'a str, role: Role) -> Compiled<Compiler<'a>> {
        let refuse = |message: String| Err(PathError { offset: 0, message });
        if text.len() > LONGEST_TEXT {
            return refuse(format!("a path may be at most {} bytes long", grouped(LONGEST_TEXT as u64)));
        }
        let mut compiler = Compiler { lexemes: lex(text), ..Compiler::default() };
        compiler.statements()?;
        if compiler.peek().kind != Kind::End {
            return fail(compiler.peek(), "this `}` closes nothing");
        }
        if let Some(name) = compiler.names.iter().find(|name| !name.assigned) {
            return fail(name.first_use, format!("`{}` is never given a value", name.first_use.text));
        }
        let writes =
            |instruction: &_| matches!(instruction, Instruction::Call(Call { verb: Verb::Write, .. }));
        if role == Role::Write && !compiler.code.iter().any(writes) {
            return refuse("a write path must call `primary.write()`".into());
        }
        compiler.code.push(Instruction::Return(NOTHING));
        Ok(compiler)
    }
}

#[derive(Default)]
struct Compiler<'a> {
    lexemes: Vec<Lexeme<'a>>,
    position: usize,
    code: Vec<Instruction>,
    names: Vec<Name<'a>>,
    repeats: Vec<OpenRepeat>,
    nesting: usize,
    steps: u64,
    age_tests: u8,
    statements: Vec<Statement<'a>>,
    /// How the next statement is come to.
    way: Way,
}

struct Name<'a> {
    first_use: Lexeme<'a>,
    assigned: bool,
}

struct OpenRepeat {
    times: u16,
    breaks: Vec<usize>,
}

impl<'a> Compiler<'a> {
    fn statements(&mut self) -> Compiled {
        loop {
            self.skip_separators();
            if matches!(self.peek().text, "" | "}") {
                return Ok(());
            }
            self.statement()?;
            let after_block = self.lexemes[self.position - 1].text == "}";
            if !after_block && !self.at_end_of_statement() {
                return self.expected("`;` or a new line");
            }
        }
    }

    fn statement(&mut self) -> Compiled {
        let first = self.take();
        self.count_step(first)?;
        let index = self.statements.len();
        self.statements.push(Statement { first, words: Vec::new(), start: self.code.len(), way: self.way });
        self.way = Way::Inside(index);
        self.rest_of_statement(first, index)?;
        self.way = Way::After(index);
        Ok(())
    }

    fn rest_of_statement(&mut self, first: Lexeme<'a>, index: usize) -> Compiled {
        let instruction = match first.text {
            "if" => return self.conditional(index),
            "repeat" => return self.repeat(),
            "else" => return fail(first, "this `else` follows no `if`"),
            "break" => {
                let Some(repeat) = self.repeats.last_mut() else {
                    return fail(first, "`break` works only inside `repeat`");
                };
                repeat.breaks.push(self.code.len());
                Instruction::Jump(LATER)
            }
            "sleep" => match self.duration()? {
                time if time.least.is_never() => return fail(first, "a path cannot sleep for ever"),
                time => Instruction::Sleep(time),
            },
            "return" => Instruction::Return(self.answer()?),
            "reply" if self.peek().text != "=" => Instruction::Reply(self.answer()?),
            _ if self.accept("=") => {
                let into = self.register(first)?;
                self.names[usize::from(into)].assigned = true;
                let place = self.take();
                Instruction::Call(self.call(place, into)?)
            }
            _ if self.peek().text == "." => Instruction::Call(self.call(first, DISCARD)?),
            _ => {
                let starts =
                    ["if", "repeat", "break", "sleep", "reply", "return", "NAME = CALL", "PLACE.OPERATION()"];
                let hint = suggest::hint(first.text, starts);
                return fail(first, format!("{} starts no statement: {hint}", first.described()));
            }
        };
        self.code.push(instruction);
        Ok(())
    }

    fn count_step(&mut self, at: Lexeme) -> Compiled {
        self.steps += self.repeats.iter().map(|repeat| u64::from(repeat.times)).product::<u64>();
        if self.steps > MOST_STEPS {
            return fail(at, format!("a path may run at most {} statements", grouped(MOST_STEPS)));
        }
        Ok(())
    }

    fn conditional(&mut self, index: usize) -> Compiled {
        let start = self.position;
        let test = self.test()?;
        self.statements[index].words = self.lexemes[start..self.position].iter().map(|it| it.text).collect();
        let branch = self.emit(test);
        self.block()?;
        let after_block = self.position;
        self.skip_separators();
        if !self.accept("else") {
            self.position = after_block;
            self.land(branch);
            return Ok(());
        }
        let over_else = self.emit(Instruction::Jump(LATER));
        self.land(branch);
        self.way = Way::Else(index);
        if self.peek().text == "if" { self.nested(Self::statement) } else { self.block() }?;
        self.land(over_else);
        Ok(())
    }

    fn test(&mut self) -> Compiled<Instruction> {
        if self.accept("cold") {
            return Ok(Instruction::IfCold { otherwise: LATER });
        }
        if self.accept("remote") {
            return Ok(Instruction::IfRemote { otherwise: LATER });
        }
        let (first, inside) = (self.peek(), self.code.len() as u16 + 1);
        if !matches!(self.ahead(1).text, "is" | "not" | "older") {
            return if self.accept("chance") {
                self.chance(inside)
            } else {
                unknown_test(first, self.ahead(1))
            };
        }
        let name = self.used_name()?;
        if self.peek().text != "older" {
            self.expect("is")?;
        }
        let negated = self.accept("not");
        let target = |holds: bool| if holds != negated { inside } else { LATER };
        if self.accept("older") {
            let test = self.older(name)?;
            return Ok(Instruction::If { test, next: [false, true].map(target), line: first.line });
        }
        let word = self.take();
        let Some((_, values)) = WORDS.iter().find(|known| known.0 == word.text) else {
            return unknown_word(word);
        };
        let passes = |kind| values.iter().any(|value| value.kind() == kind);
        Ok(Instruction::IfName { name, next: std::array::from_fn(|kind| target(passes(kind))) })
    }

    /// The sure and the impossible are jumps, so that a search does not try them both ways.
    fn chance(&mut self, inside: u16) -> Compiled<Instruction> {
        let number = self.take();
        let whole = if self.accept("%") { 100.0 } else { 1.0 };
        match number.text.parse::<f64>().map(|share| share / whole) {
            Ok(0.0) => Ok(Instruction::Jump(LATER)),
            Ok(1.0) => Ok(Instruction::Jump(inside)),
            Ok(share @ 0.0..1.0) => {
                let test = Test::Chance((share * (1u64 << 32) as f64) as u32);
                Ok(Instruction::If { test, next: [LATER, inside], line: number.line })
            }
            _ => fail(number, "`chance` needs a share from 0 to 1, such as 0.01"),
        }
    }

    fn older(&mut self, name: u8) -> Compiled<Test> {
        self.expect("than")?;
        let at = self.peek();
        let Some(age) = self.duration()?.fixed() else { return fail(at, "an age cannot be a range") };
        if usize::from(self.age_tests) == MOST_AGE_TESTS {
            return fail(at, format!("a path may test at most {MOST_AGE_TESTS} ages"));
        }
        self.age_tests += 1;
        Ok(Test::Older { name, age, number: self.age_tests - 1 })
    }

    fn repeat(&mut self) -> Compiled {
        let count = self.take();
        let times = count.text.replace('_', "").parse().ok();
        let Some(times) = times.filter(|&times| (1..=MOST_STEPS).contains(&u64::from(times))) else {
            return fail(count, format!("`repeat` needs a count from 1 to {}", grouped(MOST_STEPS)));
        };
        if self.repeats.len() == MOST_NESTED_REPEATS {
            return fail(count, format!("repeats nest at most {MOST_NESTED_REPEATS} deep"));
        }
        let depth = self.repeats.len() as u8;
        let start = self.emit(Instruction::Repeat { depth, times }) as u16 + 1;
        self.repeats.push(OpenRepeat { times, breaks: Vec::new() });
        self.block()?;
        // A turn takes time even if there is nothing in it.
        if self.code.len() == usize::from(start) {
            self.count_step(count)?;
        }
        self.code.push(Instruction::EndRepeat { depth, start });
        for jump in self.repeats.pop().into_iter().flat_map(|repeat| repeat.breaks) {
            self.land(jump);
        }
        Ok(())
    }

    fn block(&mut self) -> Compiled {
        self.skip_separators();
        let open = self.peek();
        self.expect("{")?;
        self.nested(Self::statements)?;
        if self.accept("}") { Ok(()) } else { fail(open, "this `{` is never closed") }
    }

    fn nested(&mut self, inside: fn(&mut Self) -> Compiled) -> Compiled {
        if self.nesting == DEEPEST_NESTING {
            return fail(self.peek(), format!("blocks nest at most {DEEPEST_NESTING} deep"));
        }
        self.nesting += 1;
        inside(self)?;
        self.nesting -= 1;
        Ok(())
    }

    fn call(&mut self, place_name: Lexeme, into: u8) -> Compiled<Call> {
        let place = choose(place_name, &PLACES, "a place")?;
        self.expect(".")?;
        let verb = choose(self.take(), verbs_of(place), &format!("an operation of `{}`", place_name.text))?;
        self.expect("(")?;
        let mut call = Call { place, verb, into, line: place_name.line, ..Call::NONE };
        match verb {
            Verb::Store(_) if place == Place::Markers && self.peek().kind == Kind::Word => {
                self.option("ttl", &mut call)?
            }
            _ if place == Place::Markers => {}
            Verb::Store(_) => {
                call.operand =
                    if self.accept("pending") { Operand::Pending } else { Operand::Name(self.value()?) };
                if self.accept(",") {
                    self.option("ttl", &mut call)?;
                }
            }
            Verb::Delete if self.peek().kind == Kind::Word => self.option("hold_off", &mut call)?,
            Verb::Get | Verb::LeaseGet | Verb::Delete | Verb::Read | Verb::ReadCritical | Verb::Write => {}
        }
        self.expect(")")?;
        Ok(call)
    }

    fn option(&mut self, name: &str, call: &mut Call) -> Compiled {
        self.expect(name)?;
        self.expect("=")?;
        let at = self.peek();
        let range = self.duration()?;
        if call.verb == Verb::Delete && range.fixed().is_none() {
            return fail(at, "a hold-off cannot be a range");
        }
        call.set_range(range);
        Ok(())
    }

    fn duration(&mut self) -> Compiled<TimeRange> {
        if !matches!(self.peek().kind, Kind::Number | Kind::Word) {
            return self.expected("a duration such as 2ms");
        }
        let first = self.take();
        let mut text = first.text.to_owned();
        while matches!(self.peek().kind, Kind::Number | Kind::Word) || self.peek().text == "." {
            let gap = if self.peek().text == "." { "" } else { " " };
            text = format!("{text}{gap}{}", self.take().text);
        }
        text.parse().or_else(|message| fail(first, message))
    }

    /// What follows `return` or `reply`.
    fn answer(&mut self) -> Compiled<u8> {
        if self.at_end_of_statement() { Ok(NOTHING) } else { self.value() }
    }

    /// A name, or the constant `absent`, which takes the place of one.
    fn value(&mut self) -> Compiled<u8> {
        let is_assigned = |pair: &[Lexeme]| (pair[0].text, pair[1].text) == ("absent", "=");
        let is_constant = self.peek().text == "absent" && !self.lexemes.windows(2).any(is_assigned);
        let name = self.used_name()?;
        if is_constant {
            self.names[usize::from(name)].assigned = true;
            self.code.push(Instruction::Absent(name));
        }
        Ok(name)
    }

    fn used_name(&mut self) -> Compiled<u8> {
        let name = self.take();
        self.register(name)
    }

    fn register(&mut self, name: Lexeme<'a>) -> Compiled<u8> {
        if name.kind != Kind::Word || KEYWORDS.contains(&name.text) {
            return fail(name, format!("expected a name, but found {}", name.described()));
        }
        if self.peek().text == "." {
            return fail(name, NAME_THE_RESULT);
        }
        if let Some(known) = self.names.iter().position(|known| known.first_use.text == name.text) {
            return Ok(known as u8);
        }
        if self.names.len() == MOST_NAMES {
            return fail(name, format!("a path may use at most {MOST_NAMES} names"));
        }
        self.names.push(Name { first_use: name, assigned: false });
        Ok(self.names.len() as u8 - 1)
    }

    fn emit(&mut self, instruction: Instruction) -> usize {
        self.code.push(instruction);
        self.code.len() - 1
    }

    /// Points an earlier jump at the next instruction.
    fn land(&mut self, jump: usize) {
        let here = self.code.len() as u16;
        self.code[jump].targets().iter_mut().filter(|to| **to == LATER).for_each(|to| *to = here);
    }

    fn peek(&self) -> Lexeme<'a> {
        self.ahead(0)
    }

    fn ahead(&self, by: usize) -> Lexeme<'a> {
        self.lexemes[(self.position + by).min(self.lexemes.len() - 1)]
    }

    fn take(&mut self) -> Lexeme<'a> {
        let lexeme = self.peek();
        self.position += 1;
        lexeme
    }

    fn accept(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Compiled {
        if self.accept(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn expected<T>(&self, what: &str) -> Compiled<T> {
        fail(self.peek(), format!("expected {what}, but found {}", self.peek().described()))
    }

    fn skip_separators(&mut self) {
        while self.peek().kind == Kind::Separator {
            self.position += 1;
        }
    }

    fn at_end_of_statement(&self) -> bool {
        matches!(self.peek().kind, Kind::Separator | Kind::End) || self.peek().text == "}"
    }
}

fn choose<T: Copy>(word: Lexeme, choices: &[(&str, T)], what: &str) -> Compiled<T> {
    match choices.iter().find(|choice| choice.0 == word.text) {
        Some(choice) => Ok(choice.1),
        None => {
            let hint = suggest::hint(word.text, choices.iter().map(|choice| choice.0));
            fail(word, format!("{} is not {what}: {hint}", word.described()))
        }
    }
}

fn all_tests() -> String {
    let words = WORDS.map(|word| word.0).join(" | ");
    format!("the tests are `NAME is [not] {words}`, `NAME older than 5s`, `chance 0.01`, `cold` and `remote`")
}

fn unknown_test<T>(first: Lexeme, second: Lexeme) -> Compiled<T> {
    match second.text {
        "." => fail(first, NAME_THE_RESULT),
        _ => fail(first, format!("{} starts no test here: {}", first.described(), all_tests())),
    }
}

fn unknown_word<T>(word: Lexeme) -> Compiled<T> {
    let hint = match suggest::nearest(word.text, WORDS.map(|word| word.0)) {
        Some(near) => format!("did you mean `{near}`? In all, {}", all_tests()),
        None => all_tests(),
    };
    fail(word, format!("{} is not something to test for: {hint}", word.described()))
}
