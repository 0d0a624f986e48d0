//! JUnit XML: a suite for each recording, and a case for its failure and each race, wait and lookup.

use std::{io::Write, time::Duration};

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Report, kind_of, limits::Kind, results::FindingKind};
use crate::output::{plain, plain_code};

/// A finding fails its case only where its kind is over the limit, so the XML agrees with the exit
/// code.
pub fn write(report: &Report, out: &mut dyn Write) -> Result<()> {
    let mut xml = quick_junit::Report::new("stillframe check");
    for session in &report.results.sessions {
        let mut suite = TestSuite::new(text(&session.path));
        for finding in session.findings() {
            let (name, kind) = match finding.kind {
                FindingKind::Latent => (
                    format!(
                        "latent race after {}",
                        finding.race.as_ref().map(|it| it.action.id.title()).unwrap_or_default()
                    ),
                    Kind::Latent,
                ),
                _ => ("why it failed".into(), Kind::Races),
            };
            let fails = finding.counts() && report.is_over(kind);
            let failure = fails.then_some((NonSuccessKind::Failure, finding.kind.name()));
            let fix = finding
                .fix
                .iter()
                .flat_map(|fix| [&fix.note, fix.diff.as_ref().unwrap_or(&fix.code)]);
            let commands = finding.prove.iter().chain([&finding.open]).map(|it| plain(it));
            let details: Vec<_> = fix.cloned().chain(commands).collect();
            suite.add_test_case(case(
                &session.name,
                &name,
                failure,
                &finding.summary,
                &details.join("\n"),
            ));
        }
        for wait in &session.waits {
            let judged = &wait.judged;
            let name = format!("step {}: {}", wait.step, judged.id.title());
            let fails = judged.is_finding() && report.is_over(kind_of(judged.verdict));
            let message = format!("{}: {}", wait.verdict(), wait.explanation());
            let failure = fails.then_some((NonSuccessKind::Failure, judged.verdict.name()));
            let mut case = case(&session.name, &name, failure, &message, &plain(&wait.open));
            case.set_time(Duration::from_millis(wait.ended_at as u64));
            suite.add_test_case(case);
        }
        for (number, lookup) in (1..).zip(&session.lookups) {
            let name = format!("lookup {number}: {}", lookup.title());
            let fails = lookup.counts() && report.is_over(Kind::Risky);
            let failure = fails.then_some((NonSuccessKind::Failure, "risky-hit"));
            suite.add_test_case(case(
                &session.name,
                &name,
                failure,
                &lookup.explanation(),
                &plain(&lookup.open),
            ));
        }
        if !session.warnings.is_empty() {
            suite.set_system_out(
                session.warnings.iter().map(|it| text(it) + "\n").collect::<String>(),
            );
        }
        xml.add_test_suite(suite);
    }
    for error in &report.results.errors {
        let failure =
            report.is_over(Kind::Unreadable).then_some((NonSuccessKind::Error, "unreadable"));
        let mut suite = TestSuite::new(text(&error.path));
        suite.add_test_case(case(&error.path, "open", failure, &error.message, ""));
        xml.add_test_suite(suite);
    }
    for breach in report.breaches.iter().filter(|breach| breach.kind == Kind::Unjudged) {
        let (mut suite, failure) =
            (TestSuite::new("check"), Some((NonSuccessKind::Error, "unjudged")));
        suite.add_test_case(case("check", "judge", failure, &breach.message, ""));
        xml.add_test_suite(suite);
    }
    Ok(xml.serialize(out)?)
}

fn case(
    class: &str,
    name: &str,
    failure: Option<(NonSuccessKind, &str)>,
    message: &str,
    more: &str,
) -> TestCase {
    let details =
        [message].into_iter().chain(more.lines()).map(text).collect::<Vec<_>>().join("\n");
    let mut case = TestCase::new(text(name), TestCaseStatus::success());
    case.set_classname(text(class));
    match failure {
        Some((kind, name)) => {
            case.status = TestCaseStatus::non_success(kind);
            case.status.set_type(name).set_message(text(message)).set_description(details);
        }
        None => _ = case.set_system_out(details),
    }
    case
}

/// XML has no way to write these two, even escaped.
fn text(raw: &str) -> String {
    plain_code(raw).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
