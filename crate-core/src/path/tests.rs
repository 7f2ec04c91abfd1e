use super::*;
use crate::Time;
use crate::node::{Op, Reply, Token, Value, Version};

pub(crate) const V1: Value = Value::of(Version(1));

/// Runs a read path against scripted replies, and tells what it did.
pub(crate) fn story(text: &str, situation: Situation, replies: &[Value]) -> String {
    let program = Program::compile(text, Role::Read).unwrap();
    let (mut client, mut replies, mut story) = (Client::default(), replies.iter(), String::new());
    loop {
        match client.step(&program, situation) {
            Next::Call(call) => {
                story += &format!("{:?}.{:?} ", call.place, call.verb);
                client.receive(call, situation, (*replies.next().unwrap()).into());
            }
            Next::Sleep(time) => story += &format!("{time} "),
            Next::Return(value) => return story + &value.version().map_or("none".into(), |v| v.to_string()),
        }
    }
}

#[test]
fn control_flow_goes_where_it_reads() {
    let cases = [
        ("repeat 2 { repeat 3 { sleep 1ms; break }; sleep 2 s }", "1ms 2s 1ms 2s none"),
        ("if cold { v = db.read() }\nif v is not miss { sleep 1us }\nreturn v", "1us none"),
        (
            "v = db.read()\nif v is miss { return }\nelse if v is hit { sleep 1s }\nelse { sleep 2s }",
            "Db.Read 1s none",
        ),
        ("# nothing\r\n;;v = db.read() # why\r\nif remote\r\n{ return }\r\nreturn v\r\n", "Db.Read v1"),
    ];
    for (text, expected) in cases {
        assert_eq!(story(text, Situation::default(), &[V1]), expected);
    }
}

#[test]
fn a_token_belongs_to_the_server_that_gave_it() {
    let program = Program::compile("v = warm.get(); cache.cas(v)", Role::Read).unwrap();
    for (first_cluster, expected) in [(true, Token(7)), (false, Token::NONE)] {
        let (mut client, situation) =
            (Client::default(), Situation { first_cluster, ..Situation::default() });
        let Next::Call(get) = client.step(&program, situation) else { panic!() };
        client.receive(get, situation, Reply { value: V1, token: Token(7) });
        let Next::Call(cas) = client.step(&program, situation) else { panic!() };
        assert!(
            matches!(client.cache_op(cas, situation, Time::NEVER), Op::Store { token, .. } if token == expected)
        );
    }
}

#[test]
fn errors_point_at_their_cause() {
    let too_deep = "if cold { ".repeat(40);
    let too_many_names: String = ('a'..='o').map(|name| format!("{name} = db.read();")).collect();
    let cases = [
        ("v = cahce.get()", "cahce", "did you mean `cache`?"),
        ("db.write()", "write", "not an operation of `db`"),
        ("cache.set()", ")", "expected a name"),
        ("v = cache.get()\nif v is hot { return v }", "hot", "did you mean `hit`?"),
        ("v = cache.get(); return w", "w", "never given a value"),
        ("return db.read()", "db", "a name first"),
        ("if cold { sleep 1s", "{", "never closed"),
        ("sleep 1s }", "}", "closes nothing"),
        ("sleep 10", "10", "needs a unit"),
        ("break", "break", "only inside `repeat`"),
        ("retrun", "retrun", "did you mean `return`?"),
        ("db.read() db.read()", "db", "`;` or a new line"),
        ("repeat 200 { repeat 200 { db.read() } }", "db", "at most 10,000 statements"),
        (&too_deep, "if", "nest at most"),
        (&too_many_names, "o", "at most 14 names"),
    ];
    for (text, place, cause) in cases {
        let error = Program::compile(text, Role::Read).unwrap_err();
        assert!(
            text[error.offset..].starts_with(place) && error.message.contains(cause),
            "{text}: {error:?}"
        );
    }
    assert!(Program::compile("cache.delete()", Role::Write).unwrap_err().message.contains("primary.write()"));
}
