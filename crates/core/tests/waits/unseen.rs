//! The defaults, held to their targets on generated sessions.
//!
//! `STILLFRAME_SCENARIOS=FROM..TO` picks other seeds, and `--nocapture` shows the figures.

use std::env;

use stillframe_core::{
    diagnose::Verdict,
    settings::{Rule, Settings},
};

use crate::scenarios::{EFFECTS, Scenario};

#[derive(Clone, Copy, Debug, Default)]
struct Waits {
    early: u32,
    in_time: u32,
    excess: f64,
}

impl Waits {
    fn mean_excess(self) -> f64 {
        self.excess / f64::from(self.in_time)
    }
}

fn seeds() -> std::ops::Range<u64> {
    let chosen = env::var("STILLFRAME_SCENARIOS").ok();
    let range = chosen.as_ref().map(|range| range.split_once("..").expect("FROM..TO"));
    range.map_or(0..EFFECTS * 3, |(from, to)| from.parse().unwrap()..to.parse().unwrap())
}

#[test]
fn the_defaults_meet_their_targets() {
    let rules = [
        (Rule::TestDriver, false),
        (Rule::TestDriver, true),
        (Rule::Steady, false),
        (Rule::Steady, true),
    ];
    let mut waits = [Waits::default(); 4];
    let (mut sessions, mut ready_right, mut replays, mut verdicts_right) = (0, 0, 0, 0);
    for seed in seeds() {
        let Scenario { name, film, ready } = Scenario::new(seed);
        let mut analyser = film.analyser();
        let found = analyser.report(&film.timeline, 0, &Settings::default()).unwrap().ready;
        sessions += 1;
        match found.at.filter(|at| (at - ready).abs() <= 100.0) {
            Some(_) => ready_right += 1,
            None => println!("{name}: ready at {ready}, and not {found:?}"),
        }
        for ((rule, network), waits) in rules.into_iter().zip(&mut waits) {
            for latency_ms in [0.0, 100.0, 250.0] {
                let settings = Settings {
                    rule,
                    network: Some(network),
                    latency_ms: Some(latency_ms),
                    ..Settings::default()
                };
                let wait = analyser.report(&film.timeline, 0, &settings).unwrap().what_if;
                let is_early = wait.ended_ms < ready;
                replays += 1;
                verdicts_right += u32::from(is_early == (wait.verdict == Verdict::Early));
                waits.early += u32::from(is_early);
                waits.in_time += u32::from(!is_early);
                waits.excess += (wait.ended_ms - ready).max(0.0);
                if rule == Rule::Steady && network && (is_early || wait.ended_ms > ready + 2500.0) {
                    println!(
                        "{name}: at latency {latency_ms}, steady ends at {} for {ready}",
                        wait.ended_ms
                    );
                }
            }
        }
    }

    println!(
        "ready time right in {ready_right} of {sessions}, early in {verdicts_right} of {replays}"
    );
    for ((rule, network), waits) in rules.into_iter().zip(waits) {
        let (early, excess) = (waits.early, waits.mean_excess());
        println!(
            "{rule}, network {network}: {early} of {} early, excess {excess:.0} ms",
            sessions * 3
        );
    }
    let [sdk_screen, sdk_network, steady_screen, steady_network] = waits;
    assert!(ready_right * 100 >= sessions * 90);
    assert!(verdicts_right * 100 >= replays * 95);
    assert!(steady_network.early * 100 <= sdk_network.early * 60);
    assert!(steady_network.mean_excess() * 3.0 <= sdk_network.mean_excess());
    assert!(steady_screen.early * 100 <= sdk_screen.early * 60);
    assert!(steady_screen.mean_excess() <= sdk_screen.mean_excess() * 0.6);
}
