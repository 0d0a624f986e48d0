//! Matching the lookups of one session against the sessions before it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    comparer::{Comparer, Screens},
    entries::{Entry, History},
    judge::{Grounds, MissKind, Verdict, judge},
    measure::Measurement,
    settings::{Command, Settings, Thresholds},
};
use crate::{
    frames::Paused,
    geometry::Size,
    timeline::{ImageId, Timeline},
};

/// The `cache` object of an element's `toJSON()`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CacheResult {
    pub hit: bool,
    pub strategy: Option<String>,
    pub created_at: Option<String>,
    /// A share from 0 to 1, despite its name.
    pub diff_percent: Option<f64>,
    pub image_url: Option<String>,
}

impl CacheResult {
    fn reported(value: &Value) -> Option<Self> {
        let text = |name: &str| value[name].as_str().map(str::to_owned);
        Some(Self {
            hit: value["hit"].as_bool()?,
            strategy: text("strategy"),
            created_at: text("createdAt"),
            diff_percent: value["diffPercent"].as_f64(),
            image_url: text("imageUrl"),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LookupReport {
    /// In the timeline's `lookups`.
    pub index: usize,
    pub t: f64,
    pub command: Command,
    pub description: String,
    pub location: Option<String>,
    pub settings: Settings,
    /// The screen that the lookup saw.
    pub image: Option<ImageId>,
    /// Of the entries that could be used, the one whose screen differs least.
    pub entry: Option<Entry>,
    pub measurement: Option<Measurement>,
    /// Under the lookup's own thresholds.
    pub verdict: Verdict,
    /// The verdict as the SDK would report it.
    pub modelled: CacheResult,
    /// What the server did report.
    pub reported: Option<CacheResult>,
    pub assumptions: Vec<Assumption>,
}

/// What the model had to assume, or could not know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Assumption {
    /// The screenshot that the server kept stands in for an entry.
    ServersScreenshot,
    /// The named session, which made the entry, passed.
    TestPassed(String),
    NoBox,
    SmallerImages {
        size: Size,
        resolution: Size,
    },
    ServerDecidedOtherwise,
}

impl LookupReport {
    /// It has risks, and the server did not report a miss.
    pub fn is_risky(&self) -> bool {
        self.verdict.is_risky() && self.reported.as_ref().is_none_or(|server| server.hit)
    }

    /// The verdict under other thresholds, with no pixel work.
    pub fn under(&self, thresholds: Thresholds) -> Verdict {
        self.measurement.as_ref().map_or_else(|| self.verdict.clone(), |m| judge(m, thresholds))
    }
}

/// Remembers what it measured. Start a new one if a session's index changes.
#[derive(Default)]
pub struct Matcher {
    comparer: Comparer,
    /// The reports made before a pause, with the session and the number of sessions then.
    unfinished: ((usize, usize), Vec<LookupReport>),
}

impl Matcher {
    /// Reports on every lookup of `timelines[current]`. The sessions that started before it fill
    /// the cache; where start times are missing, those that come before it in the list do.
    pub fn match_session(
        &mut self,
        timelines: &[&Timeline],
        current: usize,
        screens: &mut dyn Screens,
    ) -> Result<Vec<LookupReport>, Paused> {
        if self.unfinished.0 != (current, timelines.len()) {
            self.unfinished = ((current, timelines.len()), Vec::new());
        }
        if timelines[current].lookups.is_empty() {
            return Ok(Vec::new());
        }
        let history = History::before(current, timelines);
        for index in self.unfinished.1.len()..timelines[current].lookups.len() {
            let report = self.report(timelines, current, index, &history, screens)?;
            self.unfinished.1.push(report);
        }
        Ok(std::mem::take(&mut self.unfinished.1))
    }

    /// The reports that a paused [`Self::match_session`] has made so far.
    pub fn so_far(&self) -> &[LookupReport] {
        &self.unfinished.1
    }

    fn report(
        &mut self,
        timelines: &[&Timeline],
        current: usize,
        index: usize,
        history: &History,
        screens: &mut dyn Screens,
    ) -> Result<LookupReport, Paused> {
        let timeline = timelines[current];
        let lookup = &timeline.lookups[index];
        let settings = Settings::resolve(&timeline.options, lookup);
        let image = timeline.screen_of(lookup);
        let resolution = timeline.resolution_at(lookup.t);
        let unknown = |grounds| Verdict::missed(MissKind::Unknown, grounds);

        let (mut entry, mut measurement) = (None, None);
        let verdict = match (history.candidates(index, &settings), image) {
            (Err(miss), _) => *miss,
            (Ok(_), None) => unknown(Grounds::NoScreenshot),
            (Ok(candidates), Some(image)) => {
                match self.comparer.closest((current, image), resolution, candidates, screens)? {
                    Ok((chosen, measured)) => {
                        entry = Some(chosen);
                        judge(measurement.insert(measured), settings.thresholds)
                    }
                    Err(cause) => unknown(Grounds::Unmeasurable(cause)),
                }
            }
        };

        let reported = CacheResult::reported(&lookup.reported);
        let origin = match &entry {
            Some(Entry { lookup: Some(_), session, .. }) => CacheResult {
                created_at: timelines[*session].started_at.clone(),
                ..Default::default()
            },
            Some(_) => reported.clone().unwrap_or_default(),
            None => CacheResult::default(),
        };
        let modelled = CacheResult {
            hit: verdict.hit,
            strategy: verdict.strategy.map(|strategy| strategy.name().into()),
            diff_percent: measurement.as_ref().map(|measured| measured.screen_diff),
            ..origin
        };
        let mut report = LookupReport {
            index,
            t: lookup.t,
            command: Command::of(lookup),
            description: lookup.description.clone(),
            location: lookup.location.clone(),
            settings,
            image,
            entry,
            measurement,
            verdict,
            modelled,
            reported,
            assumptions: Vec::new(),
        };
        report.assumptions = assumptions(&report, timelines, resolution);
        Ok(report)
    }
}

fn assumptions(
    report: &LookupReport,
    timelines: &[&Timeline],
    resolution: Size,
) -> Vec<Assumption> {
    let (Some(entry), Some(measured)) = (&report.entry, &report.measurement) else {
        return Vec::new();
    };
    let source = timelines[entry.session];
    let is_contradicted = report.reported.as_ref().is_some_and(|it| it.hit != report.verdict.hit);
    let possible = [
        (entry.lookup.is_none(), Assumption::ServersScreenshot),
        (
            entry.lookup.is_some() && source.passed.is_none(),
            Assumption::TestPassed(source.name.clone()),
        ),
        (report.command == Command::Find && entry.rect.is_none(), Assumption::NoBox),
        (
            measured.size != resolution,
            Assumption::SmallerImages { size: measured.size, resolution },
        ),
        (is_contradicted, Assumption::ServerDecidedOtherwise),
    ];
    possible.into_iter().filter_map(|(applies, assumption)| applies.then_some(assumption)).collect()
}
