//! Makes the pictures for the stage and the filmstrip.

use std::rc::Rc;

use stillframe_core::{
    cache,
    frames::Paused,
    geometry::{Rect, Size},
    measure::HeatSearch,
    pixels::{DiffOptions, DiffStyle, Image, compare, diff_image, score_at},
    settings::Settings,
};
use stillframe_messages::{Bitmap, Event, Key, Overlay, Painted, Scene, SceneFacts, Shot, Update};

use super::{pace, paint};
use crate::{
    browser::{bitmap, now, post, tell},
    workspace::{self, Workspace},
};

const THUMBNAIL_HEIGHT: u32 = 96;
const SCORE_MAP_SIDE: u32 = 700;
const MOST_BOXES: usize = 24;
const BOX_GAP: u32 = 12;
/// The search for an element waits until the screen has been left alone this long.
const REST_MS: f64 = 120.0;

/// A scene, with the settings and the edition of the library that bear on its pixels.
type Wanted = (Scene, f64, f64, Vec<Rect>, u32);

fn wanted(Workspace { focus, library, .. }: &Workspace) -> Wanted {
    let Settings { testdriver, ignore, .. } = &focus.settings;
    (
        focus.scene.clone(),
        testdriver.scale,
        testdriver.pixel_threshold,
        ignore.clone(),
        library.editions(),
    )
}

#[derive(Default)]
pub struct Painter {
    painted: Wanted,
    painted_at: f64,
    /// The screens and the box of the last trial lookup.
    tried: Option<(Shot, Shot, Option<Rect>)>,
    awaits_rest: bool,
    heat: Option<((Key, Overlay), HeatSearch)>,
    is_heat_unfinished: bool,
}

/// The pixels of a scene, before they are handed over.
#[derive(Default)]
struct Draft {
    current: Option<Rc<Image>>,
    earlier: Option<Rc<Image>>,
    overlay: Option<Image>,
    crops: (Option<Image>, Option<Image>),
    facts: SceneFacts,
}

async fn bitmap_of(image: Option<&Image>) -> Option<Bitmap> {
    bitmap::from_image(image?).await
}

/// A browser's scaling skips pixels from about half size down, which mangles text.
async fn fitted_bitmap(image: Option<&Image>, scene: &Scene) -> Option<Bitmap> {
    let Size { width, height } = image?.size();
    let shown = scene.shown_width.filter(|&shown| shown * 5 < width * 3);
    let fitted = shown
        .and_then(|shown| image?.shrink(Size::new(shown, (height * shown).div_ceil(width))).ok());
    bitmap_of(fitted.as_ref().or(image)).await
}

impl Painter {
    pub fn is_behind(&self, workspace: &Workspace) -> bool {
        self.painted != wanted(workspace)
    }

    pub fn awaits_rest(&self) -> bool {
        self.awaits_rest
    }

    /// Makes at most one picture, and says whether it did any work.
    pub async fn paint(&mut self) -> bool {
        let was_counting = workspace::with(|workspace| self.count_motion(workspace));
        let is_behind = workspace::with(|workspace| self.is_behind(workspace));
        // A long count is shown as it fills in.
        if is_behind
            || (was_counting && (!self.is_heat_unfinished || now() - self.painted_at > 300.0))
        {
            self.paint_scene().await;
            return true;
        }
        workspace::with(|workspace| self.try_lookup(workspace));
        self.paint_thumbnail().await || was_counting
    }

    async fn paint_scene(&mut self) {
        let draft = workspace::with(|workspace| {
            self.painted = wanted(workspace);
            self.draft(workspace)
        });
        let scene = self.painted.0.clone();
        let painted = Painted {
            current: fitted_bitmap(draft.current.as_deref(), &scene).await,
            earlier: fitted_bitmap(
                draft.earlier.as_deref().filter(|_| scene.shows_earlier),
                &scene,
            )
            .await,
            overlay: bitmap_of(draft.overlay.as_ref()).await,
            crops: (
                bitmap_of(draft.crops.0.as_ref()).await,
                bitmap_of(draft.crops.1.as_ref()).await,
            ),
            facts: draft.facts,
            scene,
        };
        self.painted_at = now();
        post(&Event::Scene(Box::new(painted)));
    }

    fn draft(&self, workspace: &mut Workspace) -> Draft {
        let (scene, scale, threshold, ignore, _) = &self.painted;
        let mut draft = Draft::default();
        let side = |side: u32| ((f64::from(side) * scale) as u32).max(1);
        let small = Size::new(side(scene.screen.width), side(scene.screen.height));
        let mut load = |shot: &Option<Shot>| {
            let image = image_of(workspace, shot.as_ref()?)
                .map_err(|why| draft.facts.fault = Some(why))
                .ok()?;
            if scene.shrunk { image.shrink(small).ok().map(Rc::new) } else { Some(image) }
        };
        (draft.earlier, draft.current) = (load(&scene.earlier), load(&scene.current));
        let Some(current) = draft.current.clone() else { return draft };
        let size = current.size();
        (draft.facts.size, draft.facts.overlay_area) = (size, scene.screen.bounds());
        if let Some((_, search)) = &self.heat
            && let Some((image, area)) = paint::motion(&search.map)
        {
            (draft.overlay, draft.facts.overlay_area) = (Some(image), area);
            draft.facts.motion = Some((search.map.peak, search.map.frames));
        }
        let Some(earlier) = draft.earlier.clone() else { return draft };

        // The cache knows nothing of a wait's settings.
        let options = if scene.element.is_some() || scene.is_trial {
            DiffOptions::default()
        } else {
            let ignore = ignore.iter().map(|rect| rect.rescaled(scene.screen, size)).collect();
            DiffOptions { threshold: *threshold, include_aa: false, ignore }
        };
        match compare(&earlier, &current, &options, 2) {
            Ok(comparison) => {
                draft.facts.difference =
                    Some((comparison.counted.pixels(), comparison.counted.share()));
                let changes = if scene.lossy { comparison.counted } else { comparison.raw };
                let regions = changes.regions(BOX_GAP).into_iter().take(MOST_BOXES);
                draft.facts.changed =
                    regions.map(|region| region.bounds.rescaled(size, scene.screen)).collect();
            }
            Err(_) => {
                let (before, after) = (earlier.size(), size);
                draft.facts.fault = Some(format!(
                    "The size changed from {before} to {after}, so there is no diff."
                ));
            }
        }
        if scene.overlay == Some(Overlay::Diff) {
            let style = DiffStyle { alpha: 0.2, diff_color: [226, 24, 60], ..DiffStyle::default() };
            draft.overlay = diff_image(&earlier, &current, &options, &style).ok();
        }
        if let Some((cached, matched)) = scene.element {
            let cached = cached.rescaled(scene.screen, earlier.size());
            draft.crops = (
                earlier.crop(cached).ok(),
                current.crop(matched.rescaled(scene.screen, size)).ok(),
            );
            draft.facts.score_at_box = draft
                .crops
                .0
                .as_ref()
                .and_then(|crop| score_at(&current, crop, cached.x, cached.y));
            if let Some(Overlay::Scores { scale }) = scene.overlay
                && let Ok(map) = cache::heat_map(&earlier, cached, scale, &current, SCORE_MAP_SIDE)
            {
                (draft.overlay, draft.facts.overlay_area) =
                    (paint::scores(&map), map.area.rescaled(size, scene.screen));
            }
        }
        draft
    }

    /// Says whether it did any work.
    fn count_motion(&mut self, workspace: &mut Workspace) -> bool {
        let open = workspace.focus.session.as_ref().and_then(|key| workspace.library.get_mut(key));
        let (Some(open), Some(wanted @ Overlay::Motion { from, to })) =
            (open, workspace.focus.scene.overlay)
        else {
            (self.heat, self.is_heat_unfinished) = (None, false);
            return false;
        };
        let (question, timeline) = ((open.key.clone(), wanted), open.session.timeline());
        if self.heat.take_if(|(asked, _)| *asked != question).is_none()
            && self.heat.is_some()
            && !self.is_heat_unfinished
        {
            return false;
        }
        let (_, search) =
            self.heat.get_or_insert_with(|| (question, HeatSearch::new(timeline, from, to)));
        pace::start_slice();
        self.is_heat_unfinished = open.analyser.meter.heat_map(timeline, search) == Err(Paused);
        true
    }

    fn try_lookup(&mut self, workspace: &mut Workspace) {
        let scene = &self.painted.0;
        let pair = scene.earlier.clone().zip(scene.current.clone()).filter(|_| scene.is_trial);
        let wanted = pair
            .map(|(cached, current)| (cached, current, scene.element.map(|(cached, _)| cached)));
        self.awaits_rest = wanted != self.tried && now() - self.painted_at < REST_MS;
        if wanted == self.tried || self.awaits_rest {
            return;
        }
        if let Some((cached, current, rect)) = &wanted {
            let mut measure = || {
                let (cached, current) =
                    (image_of(workspace, cached)?, image_of(workspace, current)?);
                let rect = rect.map(|rect| rect.rescaled(scene.screen, cached.size()));
                cache::measure(&cached, &current, rect).map_err(|error| error.to_string())
            };
            post(&Event::Trial(Box::new(measure())));
        }
        self.tried = wanted;
    }

    async fn paint_thumbnail(&self) -> bool {
        let next = workspace::with(|workspace| {
            let shot = Shot {
                session: workspace.focus.session.clone()?,
                image: workspace.focus.thumbnails.pop()?,
            };
            Some((image_of(workspace, &shot).ok().and_then(|image| thumbnail(&image)), shot))
        });
        let Some((image, shot)) = next else { return false };
        tell(&shot.session, Update::Thumbnail(shot.image, bitmap_of(image.as_ref()).await));
        true
    }
}

fn thumbnail(image: &Image) -> Option<Image> {
    let Size { width, height } = image.size();
    image
        .shrink(Size::new(
            (width * THUMBNAIL_HEIGHT / height).clamp(1, 4 * THUMBNAIL_HEIGHT),
            THUMBNAIL_HEIGHT,
        ))
        .ok()
}

fn image_of(workspace: &mut Workspace, shot: &Shot) -> Result<Rc<Image>, String> {
    let open = workspace.library.get_mut(&shot.session).ok_or("Its session was closed.")?;
    let frames = &mut open.analyser.meter.frames;
    let image = frames.get(shot.image);
    if workspace.focus.session.as_ref() != Some(&shot.session) {
        frames.release();
    }
    image.ok_or_else(|| {
        format!(
            "This frame is missing or broken: {}.",
            frames.fault(shot.image).unwrap_or_default()
        )
    })
}
