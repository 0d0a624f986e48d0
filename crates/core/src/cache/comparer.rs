//! Compares a lookup's screen with those of its entries. Equal pixels are measured once.

use std::{collections::HashMap, hash::Hash, rc::Rc};

use super::{
    entries::Entry,
    measure::{Measurement, measure},
};
use crate::{
    frames::{Frames, Paused},
    geometry::{Rect, Size},
    pixels::{self, DiffOptions, Image},
    timeline::ImageId,
};

/// The images of several sessions, by each session's index.
pub trait Screens {
    /// The error says in plain words why the image is missing or broken.
    fn load(&mut self, session: usize, image: ImageId) -> Result<Rc<Image>, String>;

    /// Asked before each piece of pixel work.
    fn checkpoint(&self, session: usize) -> Result<(), Paused>;
}

impl Screens for Vec<&mut Frames> {
    fn load(&mut self, session: usize, image: ImageId) -> Result<Rc<Image>, String> {
        let frames = &mut self[session];
        frames.get(image).ok_or_else(|| frames.fault(image).unwrap_or_default().to_owned())
    }

    fn checkpoint(&self, session: usize) -> Result<(), Paused> {
        self[session].checkpoint()
    }
}

/// A session's index, and one of its images.
type Screen = (usize, ImageId);
type Memo<Question, Answer> = HashMap<Question, Result<Answer, String>>;

/// Pairs are the digests of the cached screen and the current one.
#[derive(Default)]
pub(super) struct Comparer {
    digests: Memo<Screen, u128>,
    shares: Memo<[u128; 2], f64>,
    /// With the element's box, and the resolution that it is in.
    measurements: Memo<([u128; 2], Option<Rect>, Size), Measurement>,
}

/// Loads for one lookup, and keeps the two screens at hand.
struct Loader<'a> {
    screens: &'a mut dyn Screens,
    current: Screen,
    held: [Option<(Screen, Rc<Image>)>; 2],
}

impl Loader<'_> {
    fn load(&mut self, screen: Screen) -> Result<Rc<Image>, String> {
        let held = &mut self.held[usize::from(screen == self.current)];
        match held {
            Some((known, image)) if *known == screen => Ok(image.clone()),
            _ => Ok(held.insert((screen, self.screens.load(screen.0, screen.1)?)).1.clone()),
        }
    }

    /// At one size, as an image may be smaller than its screen's resolution.
    fn pair(&mut self, entry: &Entry) -> Result<[Rc<Image>; 2], String> {
        let mut pair = [self.load((entry.session, entry.image))?, self.load(self.current)?];
        let larger = usize::from(pair[1].size().area() > pair[0].size().area());
        let size = pair[1 - larger].size();
        if pair[larger].size() != size {
            pair[larger] = Rc::new(pair[larger].shrink(size).map_err(|error| error.to_string())?);
        }
        Ok(pair)
    }

    fn recall<Q: Hash + Eq, A: Clone>(
        &mut self,
        memo: &mut Memo<Q, A>,
        question: Q,
        work: impl FnOnce(&mut Self) -> Result<A, String>,
    ) -> Result<Result<A, String>, Paused> {
        if !memo.contains_key(&question) {
            self.screens.checkpoint(self.current.0)?;
        }
        Ok(memo.entry(question).or_insert_with(|| work(self)).clone())
    }
}

impl Comparer {
    /// The candidate whose screen differs least from the current one, measured.
    pub fn closest(
        &mut self,
        current: Screen,
        resolution: Size,
        candidates: Vec<Entry>,
        screens: &mut dyn Screens,
    ) -> Result<Result<(Entry, Measurement), String>, Paused> {
        let loader = &mut Loader { screens, current, held: [None, None] };
        let own = match self.digest(current, loader)? {
            Ok(digest) => digest,
            Err(fault) => return Ok(Err(fault)),
        };
        let (mut closest, mut least, mut fault) = (None, f64::INFINITY, String::new());
        for entry in candidates {
            match self.share(&entry, own, loader)? {
                Ok((pair, share)) if share < least => {
                    (least, closest) = (share, Some((entry, pair)))
                }
                Ok(_) => {}
                Err(cause) => fault = cause,
            }
            if least == 0.0 {
                break;
            }
        }
        let Some((entry, pair)) = closest else { return Ok(Err(fault)) };
        let measured =
            loader.recall(&mut self.measurements, (pair, entry.rect, resolution), |loader| {
                let [cached, current] = loader.pair(&entry)?;
                // An element may hang over the edge of the screen.
                let rect = entry.rect.map(|rect| {
                    let rect = rect.rescaled(resolution, cached.size());
                    rect.intersection(cached.size().bounds()).unwrap_or(rect)
                });
                measure(&cached, &current, rect).map_err(|error| error.to_string())
            })?;
        Ok(measured.map(|measured| (entry, measured)))
    }

    fn digest(
        &mut self,
        screen: Screen,
        loader: &mut Loader,
    ) -> Result<Result<u128, String>, Paused> {
        loader.recall(&mut self.digests, screen, |loader| Ok(loader.load(screen)?.digest()))
    }

    /// The share of pixels in which an entry's screen differs from the one with the digest `own`.
    fn share(
        &mut self,
        entry: &Entry,
        own: u128,
        loader: &mut Loader,
    ) -> Result<Result<([u128; 2], f64), String>, Paused> {
        let pair = match self.digest((entry.session, entry.image), loader)? {
            Ok(cached) => [cached, own],
            Err(fault) => return Ok(Err(fault)),
        };
        let share = loader.recall(&mut self.shares, pair, |loader| {
            let [cached, current] = loader.pair(entry)?;
            let diff = pixels::diff(&cached, &current, &DiffOptions::default());
            Ok(diff.map_err(|error| error.to_string())?.share)
        })?;
        Ok(share.map(|share| (pair, share)))
    }
}
