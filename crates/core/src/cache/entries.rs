//! Which entries of earlier sessions a lookup could be answered from. No pixels are needed.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{
    judge::{Grounds, MissKind, Verdict},
    settings::{Command, Settings},
};
use crate::{
    geometry::{Rect, Size},
    timeline::{ImageId, Lookup, Timeline},
};

/// How many entries' screens one lookup is compared with, so that the cost of matching a suite
/// does not grow with the square of its runs.
const MOST_CANDIDATES: usize = 6;
/// Of a lookup that an earlier session repeated, this many on either side of its turn are weighed.
const NEAREST_REPEATS: usize = 24;

/// What an earlier lookup left in the cache.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// The index of the session that holds `image`.
    pub session: usize,
    /// The index of the lookup that made it. `None` for a screenshot that the server kept.
    pub lookup: Option<usize>,
    pub image: ImageId,
    /// The element's box, in pixels of the screen's resolution.
    pub rect: Option<Rect>,
}

/// A recording that does not say how its test ended is given the benefit of the doubt.
fn may_have_passed(timeline: &Timeline) -> bool {
    timeline.passed.unwrap_or(timeline.failure.is_none())
}

#[derive(Clone, Copy)]
struct Earlier<'a> {
    session: usize,
    index: usize,
    /// How many lookups of its session came before it with the same command and description.
    repeat: usize,
    /// 0 for the newest session.
    age: usize,
    timeline: &'a Timeline,
    lookup: &'a Lookup,
}

type Identity<'a> = (Command, &'a str);

/// The lookups of the sessions before one.
pub(super) struct History<'a> {
    current: usize,
    timeline: &'a Timeline,
    repeats: Vec<usize>,
    /// The first that left an entry, and the first that left none.
    by_description: HashMap<(Identity<'a>, bool), Earlier<'a>>,
    /// Those that left an entry under a key, in groups that only their screens tell apart.
    by_key: HashMap<(Identity<'a>, Option<String>), Vec<Vec<Earlier<'a>>>>,
    by_location: HashMap<(Command, &'a str), Earlier<'a>>,
}

fn identity(lookup: &Lookup) -> Identity<'_> {
    (Command::of(lookup), &lookup.description)
}

fn repeats(timeline: &Timeline) -> Vec<usize> {
    let mut seen: HashMap<_, usize> = HashMap::new();
    let count = |lookup| *seen.entry(identity(lookup)).and_modify(|count| *count += 1).or_default();
    timeline.lookups.iter().map(count).collect()
}

impl<'a> History<'a> {
    /// Sessions are in the order of their start times, or as given where one has none.
    pub fn before(current: usize, timelines: &[&'a Timeline]) -> Self {
        let timeline = timelines[current];
        let is_earlier = |&other: &usize| match (&timelines[other].started_at, &timeline.started_at)
        {
            (Some(theirs), Some(ours)) => (theirs, other) < (ours, current),
            _ => other < current,
        };
        let mut sessions: Vec<usize> = (0..timelines.len()).filter(is_earlier).collect();
        sessions.sort_by_key(|&session| (&timelines[session].started_at, session));

        let (by_description, by_key, by_location) = Default::default();
        let repeated = repeats(timeline);
        let mut history =
            Self { current, timeline, repeats: repeated, by_description, by_key, by_location };
        for (age, &session) in sessions.iter().rev().enumerate() {
            let timeline = timelines[session];
            for (index, (lookup, repeat)) in
                timeline.lookups.iter().zip(repeats(timeline)).enumerate()
            {
                history.add(Earlier { session, index, repeat, age, timeline, lookup });
            }
        }
        history
    }

    fn add(&mut self, earlier: Earlier<'a>) {
        let (lookup, settings) = (earlier.lookup, earlier.settings());
        let left_entry = earlier.left_entry(&settings);
        self.by_description.entry((identity(lookup), left_entry)).or_insert(earlier);
        if let Some(location) = &lookup.location {
            self.by_location.entry((Command::of(lookup), location)).or_insert(earlier);
        }
        if left_entry {
            let groups = self.by_key.entry((identity(lookup), settings.key)).or_default();
            let own = groups.iter_mut().rev().take_while(|it| it[0].session == earlier.session);
            let traits = |it: &Earlier| (it.resolution(), it.was_hit());
            match own.into_iter().find(|group| traits(&group[0]) == traits(&earlier)) {
                Some(group) => group.push(earlier),
                None => groups.push(vec![earlier]),
            }
        }
    }

    /// The likeliest entries first, or the miss that having none comes to.
    pub fn candidates(
        &self,
        index: usize,
        settings: &Settings,
    ) -> Result<Vec<Entry>, Box<Verdict>> {
        let lookup = &self.timeline.lookups[index];
        if settings.thresholds.is_off() {
            return Err(Verdict::missed(MissKind::CacheOff, Grounds::CacheOff).into());
        }
        let was_looked_up = lookup.cached_image.is_some() || lookup.sent["screen"].is_number();
        if settings.key.is_none() && Command::of(lookup) != Command::Assert && !was_looked_up {
            return Err(Verdict::missed(MissKind::NoKey, Grounds::NoKey).into());
        }

        let groups = self.by_key.get(&(identity(lookup), settings.key.clone()));
        let groups = groups.map_or(&[][..], Vec::as_slice);
        let (kept, repeat) = (self.kept_by_server(lookup), self.repeats[index]);
        let is_usable = |first: &Earlier| {
            self.obstacle(lookup, settings, first).is_none() && !(kept.is_some() && first.was_hit())
        };
        let nearest = groups.iter().filter(|group| is_usable(&group[0])).flat_map(|group| {
            let turn = group.partition_point(|earlier| earlier.repeat < repeat);
            &group[turn.saturating_sub(NEAREST_REPEATS)..group.len().min(turn + NEAREST_REPEATS)]
        });
        let mut usable: Vec<_> = nearest.collect();
        usable.sort_by_cached_key(|it| {
            (it.was_hit(), it.repeat.abs_diff(repeat) + it.age, it.age, it.index)
        });

        let mut seen = HashSet::new();
        let entries = usable.iter().filter_map(|earlier| earlier.entry());
        let distinct =
            entries.filter(|entry| seen.insert((entry.session, entry.image, entry.rect)));
        let entries: Vec<Entry> = distinct.take(MOST_CANDIDATES).collect();
        match kept {
            _ if !entries.is_empty() => Ok(entries),
            Some(kept) => Ok(vec![kept]),
            None => Err(self.why_none(lookup, settings, groups).into()),
        }
    }

    /// The box that the server answered with is the cached one only if the element had not moved.
    fn kept_by_server(&self, lookup: &Lookup) -> Option<Entry> {
        let stayed = lookup.reported["hit"] != false && lookup.reported["strategy"] != "template";
        let rect = element_box(lookup).filter(|_| stayed);
        Some(Entry { session: self.current, lookup: None, image: lookup.cached_image?, rect })
    }

    /// The first condition that keeps the earlier lookup's entry from being used.
    fn obstacle(
        &self,
        lookup: &Lookup,
        settings: &Settings,
        earlier: &Earlier,
    ) -> Option<MissKind> {
        let theirs = earlier.settings();
        let conditions = [
            (MissKind::NoEntry, earlier.left_entry(&theirs)),
            (MissKind::Key, theirs.key == settings.key),
            (MissKind::Description, earlier.lookup.description == lookup.description),
            (MissKind::Os, earlier.timeline.os == self.timeline.os),
            (MissKind::Resolution, earlier.resolution() == self.timeline.resolution_at(lookup.t)),
            (MissKind::NotPassed, may_have_passed(earlier.timeline)),
        ];
        conditions.into_iter().find(|(_, holds)| !holds).map(|(kind, _)| kind)
    }

    /// Explained by the earlier lookup that came closest to being usable.
    fn why_none(
        &self,
        lookup: &'a Lookup,
        settings: &Settings,
        groups: &[Vec<Earlier<'a>>],
    ) -> Verdict {
        let location = lookup.location.as_deref();
        let reworded =
            location.and_then(|location| self.by_location.get(&(Command::of(lookup), location)));
        let described = [true, false].map(|it| self.by_description.get(&(identity(lookup), it)));
        let firsts = groups.iter().map(|group| &group[0]).chain(described.into_iter().flatten());
        let closest = (firsts.chain(reworded).rev())
            .map(|earlier| {
                (self.obstacle(lookup, settings, earlier).unwrap_or(MissKind::Unknown), earlier)
            })
            .max_by_key(|&(kind, _)| kind);
        let Some((kind, earlier)) = closest else {
            return Verdict::missed(MissKind::NoEntry, Grounds::NoEarlierLookup);
        };

        let (theirs, ours) = (earlier.timeline, self.timeline);
        let session = theirs.name.clone();
        let file = |timeline: &'a Timeline| timeline.test.as_ref().map(|test| &test.file);
        let grounds = match kind {
            MissKind::NoEntry => Grounds::LeftNoEntry { session },
            MissKind::Key if file(theirs) != file(ours) => Grounds::OtherTestFile { session },
            MissKind::Key => {
                Grounds::OtherKey { was: earlier.settings().key, is: settings.key.clone() }
            }
            MissKind::Description => {
                Grounds::OtherDescription { session, was: earlier.lookup.description.clone() }
            }
            MissKind::Os => Grounds::OtherOs { was: theirs.os.clone(), is: ours.os.clone() },
            MissKind::Resolution => Grounds::OtherResolution {
                was: earlier.resolution(),
                is: ours.resolution_at(lookup.t),
            },
            MissKind::NotPassed => Grounds::NotPassed { session },
            _ => Grounds::NoEarlierScreenshot { session },
        };
        Verdict::missed(kind, grounds)
    }
}

impl Earlier<'_> {
    fn settings(&self) -> Settings {
        Settings::resolve(&self.timeline.options, self.lookup)
    }

    fn left_entry(&self, settings: &Settings) -> bool {
        !settings.thresholds.is_off() && self.lookup.passed != Some(false)
    }

    /// A lookup that hit made no entry, though its screen can stand in for the one it hit.
    fn was_hit(&self) -> bool {
        self.lookup.reported["hit"] == true
    }

    fn resolution(&self) -> Size {
        self.timeline.resolution_at(self.lookup.t)
    }

    fn entry(&self) -> Option<Entry> {
        let image = self.timeline.screen_of(self.lookup)?;
        Some(Entry {
            session: self.session,
            lookup: Some(self.index),
            image,
            rect: element_box(self.lookup),
        })
    }
}

fn element_box(lookup: &Lookup) -> Option<Rect> {
    lookup.boxes.first().copied().filter(|_| Command::of(lookup) == Command::Find)
}
