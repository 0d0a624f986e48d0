//! A [`Place`] as the fields of an address, and back. What is as usual is left out.

use stillframe_core::{cache::Chosen, geometry::Rect, settings::Settings, timeline::ImageId};
use stillframe_messages::Shot;

use super::{
    axis::Axis,
    choices::{Motion, Panel, SPEEDS, Selection},
    place::{Place, Trial},
    stage::{Against, Camera, View},
};

fn slug(name: &str) -> String {
    name.to_lowercase().replace(' ', "-")
}

fn name_of<T: PartialEq>(choices: &[(T, &str)], chosen: T, usual: T) -> Option<String> {
    let (_, name) = choices.iter().find(|(choice, _)| *choice == chosen && chosen != usual)?;
    Some(slug(name))
}

/// An address spells a comma with three characters.
const BETWEEN: &str = "_";

fn numbers<const N: usize>(values: [f64; N]) -> String {
    values.map(|value| value.to_string()).join(BETWEEN)
}

/// People count from 1.
fn ordinal(index: usize) -> String {
    (index + 1).to_string()
}

impl Place {
    pub fn to_fields(&self) -> Vec<(&'static str, String)> {
        // With every field named, a new one cannot be forgotten here.
        let &Self {
            ref run,
            page,
            is_on_suite,
            ref compared,
            selection,
            poll,
            playhead,
            motion,
            speed,
            zoom,
            range,
            view,
            against,
            shrunk,
            camera,
            divider_offset,
            panel,
            ref settings,
            fits_one_run,
            thresholds,
            ref trial,
        } = self;
        let flag = |is_set: bool| is_set.then(|| "1".to_owned());
        let unless = |value: f64, usual: f64| (value != usual).then(|| numbers([value]));
        // A live screen has moved on by the time that the address is opened.
        let selection = selection.filter(|_| motion != Motion::Following);
        let selected = match selection {
            Some(Selection::Step(step)) => ("step", Some(ordinal(step))),
            Some(Selection::Lookup(lookup)) => ("lookup", Some(ordinal(lookup))),
            Some(Selection::Call(call)) => ("call", Some(ordinal(call))),
            None => ("", None),
        };
        let is_free = matches!(motion, Motion::Still | Motion::Playing(_));
        let stretch =
            |it: Axis| if it == Axis::ALL { "all".into() } else { numbers([it.from, it.to]) };
        let element = trial.as_ref().and_then(|trial| trial.element);
        let cached = trial.as_ref().map(|trial| &trial.cached);
        let fields = [
            ("suite", flag(is_on_suite)),
            ("run", run.clone()),
            ("page", page.map(ordinal)),
            selected,
            ("poll", poll.map(ordinal)),
            ("t", is_free.then(|| numbers([playhead]))),
            ("view", name_of(&View::NAMED, view, View::Frame)),
            ("against", name_of(&Against::NAMED, against, Against::Previous)),
            ("shrunk", flag(shrunk)),
            ("panel", name_of(&Panel::NAMED, panel, Panel::of(selection))),
            ("compare", compared.clone()),
            ("speed", unless(speed, 1.0)),
            ("zoom", zoom.map(stretch)),
            ("range", range.map(|(from, to)| numbers([from, to]))),
            ("camera", camera.map(|it| numbers([it.scale, it.centre.0, it.centre.1]))),
            ("divider", unless(divider_offset, 0.0)),
            ("screen", thresholds.screen.map(|share| numbers([share]))),
            ("element", thresholds.element.map(|score| numbers([score]))),
            ("cached", cached.map(|shot| ordinal(shot.image.0 as usize))),
            (
                "cached-in",
                cached.map(|it| it.session.clone()).filter(|it| Some(it) != run.as_ref()),
            ),
            ("box", element.map(|it| numbers([it.x, it.y, it.width, it.height].map(f64::from)))),
            ("one-run", flag(fits_one_run)),
            ("settings", settings.as_ref().map(|settings| settings.to_json().to_string())),
        ];
        fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// With a sentence for each field that cannot be read.
    pub fn from_fields(field: &dyn Fn(&str) -> Option<String>) -> (Self, Vec<String>) {
        let mut read = Reader { field, faults: Vec::new() };
        let selection = (read.index("step").map(Selection::Step))
            .or(read.index("lookup").map(Selection::Lookup))
            .or(read.index("call").map(Selection::Call));
        let poll = read.index("poll").filter(|_| matches!(selection, Some(Selection::Step(_))));
        let t = read.number("t", |t| t >= 0.0).filter(|_| poll.is_none());
        let is_stretch = |[from, to]: [f64; 2]| from < to;
        let is_share = |share| (0.0..=1.0).contains(&share);
        let zoom = match field("zoom").as_deref() {
            Some("all") => Some(Axis::ALL),
            _ => read.numbers("zoom", is_stretch).map(|[from, to]| Axis { from, to }),
        };
        let camera = read
            .numbers("camera", |[scale, x, y]| Camera::allows(scale) && is_share(x) && is_share(y));
        let element = read.numbers("box", |[_, _, width, height]| width.min(height) >= 1.0);
        let element = element.map(|it| it.map(|length| u32::from(length as u16)));
        let cached = read.index("cached").zip(field("cached-in").or(field("run")));
        let trial = cached.map(|(image, session)| Trial {
            cached: Shot { session, image: ImageId(image as u32) },
            element: element.map(|[x, y, width, height]| Rect::new(x, y, width, height)),
        });
        let settings = field("settings").and_then(|json| {
            let fault = |error| format!("The settings in the address were left out: {error}.");
            Settings::from_json(&json).map_err(|error| read.faults.push(fault(error))).ok()
        });
        let place = Self {
            run: field("run"),
            page: read.index("page"),
            is_on_suite: field("suite").is_some(),
            compared: field("compare"),
            playhead: t.unwrap_or(0.0),
            motion: if t.is_some() { Motion::Still } else { Motion::AtSelection },
            speed: read.number("speed", |speed| SPEEDS.contains(&speed)).unwrap_or(1.0),
            range: read.numbers("range", is_stretch).map(|[from, to]| (from, to)),
            view: read.named("view", &View::NAMED).unwrap_or(View::Frame),
            against: read.named("against", &Against::NAMED).unwrap_or(Against::Previous),
            shrunk: field("shrunk").is_some(),
            camera: camera.map(|[scale, x, y]| Camera { scale, centre: (x, y) }),
            divider_offset: read.number("divider", |offset| offset.abs() <= 0.5).unwrap_or(0.0),
            panel: read.named("panel", &Panel::NAMED).unwrap_or(Panel::of(selection)),
            fits_one_run: field("one-run").is_some(),
            thresholds: Chosen {
                screen: read.number("screen", is_share),
                element: read.number("element", is_share),
            },
            selection,
            poll,
            zoom,
            settings,
            trial,
        };
        (place, read.faults)
    }
}

struct Reader<'a> {
    field: &'a dyn Fn(&str) -> Option<String>,
    faults: Vec<String>,
}

impl Reader<'_> {
    fn read<T>(&mut self, name: &str, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let text = (self.field)(name)?;
        let value = parse(&text);
        let fault =
            || format!("The address has {name}={text}, which means nothing. It was left out.");
        self.faults.extend(value.is_none().then(fault));
        value
    }

    fn index(&mut self, name: &str) -> Option<usize> {
        self.read(name, |text| text.parse::<usize>().ok()?.checked_sub(1))
    }

    fn named<T: Copy>(&mut self, name: &str, choices: &[(T, &str)]) -> Option<T> {
        self.read(name, |text| Some(choices.iter().find(|(_, name)| slug(name) == text)?.0))
    }

    fn numbers<const N: usize>(
        &mut self,
        name: &str,
        is_allowed: impl Fn([f64; N]) -> bool,
    ) -> Option<[f64; N]> {
        self.read(name, |text| {
            let number = |part: &str| part.parse::<f64>().ok().filter(|it| it.is_finite());
            let values: Option<Vec<_>> = text.split(BETWEEN).map(number).collect();
            values?.try_into().ok().filter(|&values| is_allowed(values))
        })
    }

    fn number(&mut self, name: &str, is_allowed: impl Fn(f64) -> bool) -> Option<f64> {
        self.numbers(name, |[value]| is_allowed(value)).map(|[value]| value)
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn read(fields: &[(&str, String)]) -> (Place, Vec<String>) {
        Place::from_fields(&|name| Some(fields.iter().find(|it| it.0 == name)?.1.clone()))
    }

    fn any_place(random: &mut Rng) -> Place {
        let mut maybe = Rng::with_seed(random.u64(..));
        let mut has = || maybe.bool();
        let kind = random.choice([Selection::Step, Selection::Lookup, Selection::Call]).unwrap();
        let selection = has().then(|| kind(random.usize(0..3)));
        let poll = (matches!(selection, Some(Selection::Step(_))) && has()).then_some(0);
        let t = (poll.is_none() && has()).then(|| f64::from(random.u8(0..3)) * 0.1);
        let (run, other) = ("a b/trace.zip".to_owned(), "c&d=e".to_owned());
        let session = if has() { run.clone() } else { other.clone() };
        Place {
            run: Some(run),
            page: has().then(|| random.usize(0..2)),
            is_on_suite: has(),
            compared: has().then_some(other),
            selection,
            poll,
            playhead: t.unwrap_or(0.0),
            motion: if t.is_some() { Motion::Still } else { Motion::AtSelection },
            speed: random.choice(SPEEDS).unwrap(),
            zoom: random
                .choice([None, Some(Axis::ALL), Some(Axis { from: -0.5, to: 9.0 })])
                .unwrap(),
            range: has().then(|| (random.f64(), 5.0)),
            view: random.choice(View::NAMED).unwrap().0,
            against: random.choice(Against::NAMED).unwrap().0,
            shrunk: has(),
            camera: has().then(|| Camera { scale: 2.0, centre: (random.f64(), 0.0) }),
            divider_offset: if has() { random.f64() - 0.5 } else { 0.0 },
            panel: random.choice(Panel::NAMED).unwrap().0,
            settings: random
                .choice([None, Some(Settings::default()), Some(Settings::steady())])
                .unwrap(),
            fits_one_run: has(),
            thresholds: Chosen {
                screen: has().then_some(0.0),
                element: has().then(|| random.f64()),
            },
            trial: has().then(|| Trial {
                cached: Shot { session, image: ImageId(random.u32(0..2)) },
                element: has().then(|| Rect::new(0, 2, 3, 4)),
            }),
        }
    }

    #[test]
    fn every_place_comes_back_from_its_address() {
        let mut random = Rng::with_seed(17);
        for place in (0..2000).map(|_| any_place(&mut random)) {
            assert_eq!(read(&place.to_fields()), (place, Vec::new()));
        }
        assert_eq!(Place::default().to_fields(), []);
    }

    #[test]
    fn what_cannot_be_read_is_named_and_left_out() {
        for (name, value) in
            [("step", "0"), ("t", "NaN"), ("view", "x"), ("zoom", "5_1"), ("screen", "2")]
        {
            let (place, faults) = read(&[(name, value.into())]);
            assert_eq!(place, Place::default());
            assert!(faults[0].contains(&format!("{name}={value}")));
        }
    }
}
