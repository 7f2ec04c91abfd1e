use lookaside_core::Moment;
use lookaside_core::assignment::{Assignment, Grade, Gradebook, Grader, HandIn, StudentId};
use lookaside_core::scenario::{ASSIGNMENTS, Location};
use rayon::prelude::*;

// Instructors and students have stored files like these two, so never change them.
const WEEK_1: &str = include_str!("stored/assignment-format-1.toml");
const RIGHT: &str = include_str!("stored/hand-in-format-1.toml");

const LEASES: &str =
    "v = cache.lease_get(); if v is hit { return v }; v = db.read(); cache.lease_set(v); return v";

fn week_1() -> Assignment {
    Assignment::parse(WEEK_1).unwrap()
}

fn grade(text: &str) -> Grade {
    Grader::new(&week_1(), "a.toml", text.as_bytes(), None).finish()
}

fn hand_in(student: &str, answers: &str) -> String {
    format!("format = 1\nassignment = 'week-1'\nstudent = '{student}'\n{answers}")
}

fn path_in(step: usize, path: &str) -> String {
    format!("[[answer]]\nstep = {step}\nset = ['topology.cache_servers=5', '''protocol.read={path}''']\n")
}

fn book(files: &[String]) -> Gradebook {
    let grade = |(number, text)| Grade { file: format!("{number}.toml"), ..grade(text) };
    Gradebook::new(&week_1(), files.iter().map(String::as_str).enumerate().map(grade).collect())
}

#[test]
fn rows_are_in_the_order_in_which_people_count() {
    let book = book(&["s10", "t1", "S2", "s1"].map(|student| hand_in(student, "")));
    let students = Vec::from_iter(book.grades.iter().map(|grade| grade.student().unwrap().to_string()));
    assert_eq!(students, ["s1", "S2", "s10", "t1"]);
}

#[test]
fn a_stored_hand_in_gets_full_marks_and_is_written_as_it_was_read() {
    let grade = grade(RIGHT);
    assert_eq!((grade.total(), week_1().out_of(), &grade.flags[..]), (Some(9.5), 9.5, &[][..]));
    assert_eq!(grade.hand_in.unwrap().to_toml(), RIGHT);
    let opened = Moment::from_link(&grade.tasks[0].link).unwrap();
    assert!(opened.marking().unwrap().reached.contains(&"stuck"));
}

#[test]
fn an_id_picks_the_same_variant_and_seed_however_it_is_typed_and_in_every_release() {
    let picked = |id: &str| {
        let step = week_1().lesson_of(&StudentId::new(id).unwrap()).steps.remove(2);
        format!("{} {}", step.text, step.moment.scenario.seed)
    };
    expect_test::expect!["A1.2 dies. 8; A1.2 dies. 8; A1.3 dies. 8; A1.2 dies. 1; A1.3 dies. 1"]
        .assert_eq(&["s1", "s2", "s3", "s4", "ann@example.org"].map(picked).join("; "));
    assert_eq!(picked(" S-1\u{200b}"), picked("s1"));
}

#[test]
fn a_shortcut_earns_nothing_and_the_reason_says_why() {
    let fills = "v = db.read(); cache.set(v); return v";
    let cases = [
        (path_in(2, "v = db.read(); return v"), 1, "Hit rate: 0%, needs over 90%"),
        (path_in(2, ""), 1, "is empty"),
        (path_in(2, "\"\""), 1, "is empty"),
        (path_in(2, &LEASES.replace("db.read", "primary.write")), 1, "a reader may only read"),
        (path_in(2, "v = cache.get(); return v"), 1, "Failed read: possible"),
        (path_in(2, "v = cache.gte()"), 1, "error in line 1"),
        (path_in(2, &format!("repeat 3000 {{ w = cache.get() }}; {LEASES}")), 1, "hit its limit"),
        (
            path_in(
                3,
                &format!("v = cache.get(); if v is hit {{ return v }}; if v is down {{ sleep 1h }}; {fills}"),
            ),
            2,
            "still running",
        ),
        (path_in(3, "repeat 4000 { v = cache.get() }; return v"), 2, "limits of a check"),
        ("[[answer]]\nstep = 3\nset = ['topology.cache_servers=1']".into(), 2, "there is no A1."),
        ("[[answer]]\nstep = 3\nset = ['topology.cache_servers=1000']".into(), 2, "Servers in all: 1,001"),
        ("[[answer]]\nstep = 1\nmoves = [0, 0, 77]".into(), 0, "Step 3 is not allowed"),
        ("[[answer]]\nstep = 1\nstart = 9\nmoves = [0]".into(), 0, "no start 9"),
    ];
    for (answer, task, reason) in cases {
        let grade = grade(&hand_in("s1", &answer));
        assert!(
            grade.total() == Some(0.0) && grade.tasks[task].reason.contains(reason),
            "{answer}: {grade:?}"
        );
        assert_eq!(grade.flags_in_words().contains("hit a limit"), reason.contains("limit"), "{answer}");
    }
}

#[test]
fn a_writer_must_write_on_every_way_through_its_path_and_in_good_time() {
    let text = WEEK_1.replace("[\"protocol.read\"]", "[\"protocol.write\"]");
    let text = text.replace("duration = \"4s\"", "duration = \"4s\"\nnetwork.timeout = \"100ms\"");
    let cases = [
        ("return; primary.write()", "can end without writing"),
        (
            "primary.write(); cache.delete(); sleep 1h; cache.delete()",
            "Writes were still running after 1.4 s",
        ),
        ("if cold { primary.write() }", "can end without writing"),
        ("v = cache.get(); if v is hit { primary.write(); cache.delete() }", "can end without writing"),
        ("sleep 1h; repeat 2 { if remote { primary.write() } else { primary.write() } }", "still running"),
    ];
    for (path, reason) in cases {
        let file = hand_in("s1", &format!("[[answer]]\nstep = 2\nset = ['protocol.write={path}']"));
        let grade = Grader::new(&Assignment::parse(&text).unwrap(), "", file.as_bytes(), None).finish();
        assert!(grade.tasks[1].reason.contains(reason), "{path}: {grade:?}");
    }
}

#[test]
fn the_manual_s_example_passes_its_rehearsal() {
    let example = include_str!("../../../docs/assignments.md").split("```toml").nth(1).unwrap();
    let assignment = Assignment::parse(example.split("```").next().unwrap()).unwrap();
    assert_eq!([0, 1].map(|variant| assignment.rehearse(0, variant).faults), [[""; 0]; 2]);
}

#[test]
fn a_check_s_own_points_come_only_with_the_goal() {
    let text = WEEK_1.replace("hidden = true", "").replace(
        "[[step]]\ntitle = \"Survive",
        "[[step.task.check]]\ngoal = ['hit_rate < 0']\n[[step]]\ntitle = \"Survive",
    );
    let points = |path: &str| {
        let file = hand_in("s1", &path_in(2, path));
        Grader::new(&Assignment::parse(&text).unwrap(), "", file.as_bytes(), None).finish().total()
    };
    assert_eq!([LEASES, "return"].map(points), [Some(0.5), Some(0.0)]);
}

#[test]
fn what_a_hand_in_may_not_say_is_ignored_and_flagged() {
    let third = "[[answer]]\nstep = 3\nset = ['topology.cache_servers=5'";
    let cases = [
        (format!("{third}, 'db.slots=99', 'seed=5']"), Some(0.0), "step 3: db.slots and seed"),
        (
            format!("{third}]\nevent = [{{ at = '1s', do = 'recover', target = 'A1.2' }}]"),
            Some(0.0),
            "step 3: event",
        ),
        (format!("{third}, 'protocol.gutter=true']\n{third}]"), Some(0.0), "the last counts"),
        (format!("total = 10\n{third}, 'protocol.gutter=true']"), Some(3.0), "forbidden change: total"),
        ("[[answer]]\nstep = 0\n[[answer]]\nstep = 9".into(), Some(0.0), "step 0: there is no such task"),
        ("[[answer]]\nstep = 1\nmoves = 'all'".into(), Some(0.0), "`moves` must be a list"),
        ("[[answer]]\nset = [".into(), None, "damaged file: line 5, column 8: it is cut short"),
    ];
    for (answers, total, flag) in cases {
        let grade = grade(&hand_in("s1", &answers));
        assert!(grade.total() == total && grade.flags_in_words().contains(flag), "{answers}: {grade:?}");
    }
    for (text, flag) in
        [(WEEK_1, "not a hand-in"), ("", "empty"), (&RIGHT.replace("week-1", "week-2"), "week-2")]
    {
        assert!(grade(text).total().is_none() && grade(text).flags_in_words().contains(flag), "{flag}");
    }
}

#[test]
fn a_hand_in_with_any_step_can_be_saved_and_opened_again() {
    for step in [0, 1, u32::MAX] {
        let (read, _) = HandIn::parse(&hand_in("s1", &format!("[[answer]]\nstep = {step}"))).unwrap();
        assert_eq!(HandIn::parse(&read.to_toml()).unwrap().0, read);
    }
}

#[test]
fn a_hand_in_may_be_saved_by_any_editor() {
    let windows = format!("\u{feff}{}", RIGHT.replace('\n', "\r\n"));
    for bytes in [windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        assert_eq!(Grader::new(&week_1(), "", &bytes, None).finish().total(), Some(9.5));
    }
}

#[test]
fn identical_answers_are_flagged_only_where_they_are_unlikely() {
    let flagged = |path: &str, class: usize| {
        let answer = format!("[[answer]]\nstep = 2\nset = ['''protocol.read={path}''']");
        let book = book(&Vec::from_iter((0..class).map(|number| hand_in(&format!("s{number}"), &answer))));
        book.grades[0].flags_in_words()
    };
    assert_eq!(flagged(LEASES, 2), "");
    assert_eq!(flagged("mine = db.read(); return mine", 2), "same answer in step 2 as s1");
    assert_eq!(flagged("mine = db.read(); return mine", 5), "");
    assert!(flagged("return # no idea what goes here", 5).contains("as s1, s2, s3 and s4"));
    let copies = book(&[RIGHT.into(), RIGHT.replace("s1042", "t7"), RIGHT.replace("s1042", "S1042")]);
    assert_eq!(copies.grades[0].flags_in_words(), "same student as in 2.toml; all answers the same as t7");
}

#[test]
fn a_student_s_text_stays_text() {
    let rows = book(&[RIGHT.replace("s1042", "=cmd|x\\u001b[2J\\n")]).rows();
    assert_eq!(rows[1][..2], ["0.toml", "'=cmd|x [2J"]);
}

#[test]
fn gradescope_gets_the_one_hand_in_and_keeps_hidden_checks_hidden() {
    let results =
        |files: &[String]| serde_json::from_str::<serde_json::Value>(&book(files).to_gradescope()).unwrap();
    let one = results(&[RIGHT.into(), "notes".into()]);
    assert_eq!((&one["score"], &one["tests"][1]["max_score"]), (&9.5.into(), &4.5.into()));
    assert_eq!([0, 1].map(|test| one["tests"][test]["visibility"].clone()), ["visible", "after_published"]);
    assert_eq!(results(&[RIGHT.into(), RIGHT.into()])["score"], 0.0);
}

#[test]
fn the_students_copy_gives_nothing_away_and_is_the_same_homework() {
    let text = week_1().students_copy().unwrap();
    for secret in ["lease_set", "solution", "seven", "hidden", "123", "Spares", "cache_servers=7", "#"] {
        assert!(!text.contains(secret), "{secret} in {text}");
    }
    let copy = Assignment::parse(&text).unwrap();
    assert!(copy.check_for_marking().is_err() && copy.out_of() == 9.5 && !HandIn::is_in(&text));
    for id in ["s1", "s2", "s3", "s4"].map(|id| StudentId::new(id).unwrap()) {
        for (theirs, own) in copy.shown_to(&id).steps.into_iter().zip(week_1().shown_to(&id).steps) {
            assert_eq!(theirs.moment.scenario.overrides_to(&own.moment.scenario), [""; 0]);
            assert_eq!((theirs.text, theirs.task.unwrap().rubric), (own.text, own.task.unwrap().rubric));
        }
    }
}

#[test]
fn a_rehearsal_finds_each_way_to_game_a_task() {
    let cases = [
        (", \"hit_rate > 0.9\"]", "]", 1, ""),
        ("\"never failed_read\", \"hit_rate > 0.9\"", "\"reads > 0\"", 1, "returning nothing earns 4.5"),
        ("\"never stuck\", ", "", 1, "doing nothing earns"),
        ("\"topology.cache_servers >= 5\", ", "", 2, "setting protocol.gutter=true earns 3"),
        ("most = 8", "most = 7", 2, "the solution fails with seed 1. Servers in all: 8"),
        ("\"protocol.gutter\", ", "", 2, "`protocol.gutter`, which is not `editable`"),
        ("goal = [\"stuck\"]", "goal = [\"failed_read\"]", 0, "finds no such schedule"),
    ];
    for (old, new, step, fault) in cases {
        let faults =
            Assignment::parse(&WEEK_1.replace(old, new)).unwrap().rehearse(step, 0).faults.join("; ");
        assert!(faults.contains(fault) && faults.is_empty() == fault.is_empty(), "{new}: {faults}");
    }
    let careless = WEEK_1.replace(", \"hit_rate > 0.9\"]", "]").replace("< 123", "> 0");
    assert!(
        Assignment::parse(&careless).unwrap().rehearse(1, 0).faults[0].starts_with("never filling the cache")
    );
}

#[test]
fn an_error_in_any_variant_names_its_line_and_cause() {
    let cases = [
        ("most = 6", "mots = 6", 64, "in variant 2, there is no `most`"),
        ("server = \"A1.3\"", "server = \"A1.9\"", 49, "there is no A1.9"),
        ("during = \"3s..5s\"", "during = \"3s..6s\"", 65, "ends after the run"),
        ("[\"protocol.read\"]", "[\"protocol.raed\"]", 34, "did you mean `protocol.read`?"),
        ("total_servers", "total_server", 64, "did you mean `total_servers`?"),
        ("assignment = \"week-1\"", "", 12, "is for an assignment"),
    ];
    for (old, new, at, cause) in cases {
        let error = Assignment::parse(&WEEK_1.replace(old, new)).unwrap_err();
        assert!(matches!(error.location, Location::File { line, .. } if line == at), "{error}");
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn every_variant_of_the_built_in_assignments_passes_its_rehearsal() {
    for assignment in ASSIGNMENTS.iter().map(|built_in| Assignment::parse(built_in.text).unwrap()) {
        assignment.rehearsals().into_par_iter().for_each(|(task, variant)| {
            let rehearsal = assignment.rehearse(task.step, variant);
            assert_eq!([rehearsal.faults, rehearsal.notes].concat(), [""; 0], "{}, {variant}", task.title);
        });
        assert!(!assignment.students_copy().unwrap().contains("solution.set"));
    }
}

#[test]
fn a_link_is_read_out_of_a_letter() {
    let link = grade(RIGHT).tasks.remove(1).link;
    let lines = Vec::from_iter(link.as_bytes().chunks(60).map(|line| str::from_utf8(line).unwrap()));
    for text in [
        lines.join("\r\n  "),
        lines.join("%20"),
        format!("Mine is #2:\n> https://example.org/{}.\n\nAnn", lines.join("\n> ")),
    ] {
        assert_eq!(Moment::open(&text), Moment::from_link(&link));
    }
    assert!(Moment::open(&lines[..lines.len() - 1].join("\n")).unwrap_err().contains("cut short"));
    assert!(!Moment::is_link(&format!("format = 1\n# {link}")));
}
