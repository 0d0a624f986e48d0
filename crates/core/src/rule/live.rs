//! A wait on a live screen, for a driver that has screenshots and no recording.

use std::{cell::RefCell, collections::HashMap, rc::Rc, sync::Arc};

use super::{
    machine::Wait,
    plan::Plan,
    poll::{Look, Next},
};
use crate::{
    frames::{FrameSource, Frames},
    geometry::Size,
    measure::{Counters, Meter},
    memory::{Memory, StepName},
    pixels::Image,
    settings::Settings,
    timeline::ImageId,
};

/// For measurements. A live wait needs only those of its last few looks.
const CACHE_BYTES: usize = 4 << 20;

/// The few screenshots that the rule may still compare with.
#[derive(Default)]
struct Held(RefCell<HashMap<ImageId, Image>>);

impl FrameSource for Held {
    fn load(&self, image: ImageId) -> Result<Image, String> {
        self.0.borrow().get(&image).cloned().ok_or_else(|| "it is no longer held".into())
    }
}

/// Serves one screen for any number of waits, and learns between them what moves by itself.
pub struct Waiter {
    wait: Wait,
    meter: Meter,
    held: Rc<Held>,
    images: u32,
}

impl Waiter {
    /// Without a resolution, it is that of the first screenshot.
    pub fn new(settings: Settings, command: &str, resolution: Option<Size>) -> Self {
        let held = Rc::new(Held::default());
        Self {
            wait: Wait::new(Plan::new(settings, command, resolution.unwrap_or_default())),
            meter: Meter::new(Frames::new(held.clone(), 0), CACHE_BYTES),
            held,
            images: 0,
        }
    }

    /// Other settings for the waits to come. What was learned stays, unless the rule changes.
    pub fn configure(&mut self, settings: Settings, command: &str) {
        let plan = Plan::new(settings, command, self.wait.plan.resolution);
        if plan.rule() == self.wait.plan.rule() {
            self.wait.plan = plan;
            self.wait.reset_looks_before();
        } else {
            self.wait = Wait::new(plan);
        }
    }

    /// Call after [`Self::configure`], and before the first look.
    pub fn remember(&mut self, memory: Arc<Memory>) {
        self.wait.plan.memory = Some(memory);
    }

    /// Says which step of the memory's test the action was. Call before [`Self::start`].
    pub fn name_step(&mut self, name: StepName) {
        self.wait.plan.step = name;
    }

    /// A look from before the action. Gives the pause until the next, or `None` when the action
    /// should run.
    pub fn look_before(
        &mut self,
        t: f64,
        image: Option<Image>,
        network: Option<Counters>,
    ) -> Option<f64> {
        let look = self.hold(t, image, network);
        self.wait.look_before(&mut self.meter, look).expect("held images never pause")
    }

    /// The action returned at `t`.
    pub fn start(&mut self, t: f64) -> Next {
        self.wait.start(t);
        self.wait.next()
    }

    pub fn observe(&mut self, t: f64, image: Option<Image>, network: Option<Counters>) -> Next {
        let look = self.hold(t, image, network);
        self.wait.observe(&mut self.meter, look).expect("held images never pause")
    }

    pub fn wait(&self) -> &Wait {
        &self.wait
    }

    fn hold(&mut self, t: f64, image: Option<Image>, network: Option<Counters>) -> Look {
        let mut held = self.held.0.borrow_mut();
        let in_use = self.wait.images_in_use();
        for (id, _) in held.extract_if(|&id, _| !in_use.contains(&Some(id))) {
            self.meter.forget(id);
        }
        let image = image.map(|image| {
            if self.wait.plan.resolution.area() == 0 {
                self.wait.plan.resolution = image.size();
            }
            self.images += 1;
            held.insert(ImageId(self.images), image);
            ImageId(self.images)
        });
        Look { t, image, lossy: false, network }
    }
}
