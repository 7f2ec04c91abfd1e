//! Scenarios whose results follow from queueing theory or arithmetic. Each file says why, and states its
//! answers in lines such as `# expect mean(hit_rate, 5, 25) in 0.565..0.582`.

use lookaside_core::{Measure, Report};

use crate::{mean, peak, run};

fn evaluate(report: &Report, expression: &str) -> f64 {
    if let Some((dividend, divisor)) = expression.split_once(" / ") {
        return evaluate(report, dividend) / evaluate(report, divisor);
    }
    let words: Vec<&str> = expression.split(['(', ',', ')']).map(str::trim).collect();
    let function = if words[0] == "peak" { peak } else { mean };
    let known: Vec<Measure> = report.summary.0.iter().map(|figure| figure.0).collect();
    function(
        report,
        Measure::named(words[1], &known).unwrap(),
        words[2].parse().unwrap()..words[3].parse().unwrap(),
    )
}

#[test]
fn the_engine_gives_the_answers_that_theory_does() {
    let mut checked = 0;
    for file in std::fs::read_dir("tests/engine/known").unwrap() {
        let path = file.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let report = run(&text, "");
        for line in text.lines().filter_map(|line| line.strip_prefix("# expect ")) {
            let (expression, range) = line.split_once(" in ").unwrap();
            let (low, high) = range.split_once("..").unwrap();
            let got = evaluate(&report, expression);
            assert!(
                (low.parse().unwrap()..=high.parse().unwrap()).contains(&got),
                "{path:?}: {line}, not {got}"
            );
            checked += 1;
        }
    }
    assert!(checked >= 20);
}
