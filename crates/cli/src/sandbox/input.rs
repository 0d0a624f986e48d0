//! The page's mouse and keyboard.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use stillframe_core::geometry::Size;
use stillframe_protocol::{Button, Direction, Point};

use super::{
    devtools::DevTools,
    keys::{Key, SHIFT},
};

const LONGEST_KEY_DELAY_MS: f64 = 5000.0;

pub struct Input {
    page: DevTools,
    screen: Size,
    pub pointer: Point,
    held: Option<Button>,
}

impl Input {
    pub fn new(page: DevTools, screen: Size) -> Self {
        let pointer = Point { x: f64::from(screen.width / 2), y: f64::from(screen.height / 2) };
        Self { page, screen, pointer, held: None }
    }

    pub async fn move_to(&mut self, to: Point) -> Result<()> {
        let within = |at: f64, length: u32| (0.0..=f64::from(length)).contains(&at);
        ensure!(
            within(to.x, self.screen.width) && within(to.y, self.screen.height),
            "({}, {}) is outside the {} screen",
            to.x,
            to.y,
            self.screen
        );
        self.pointer = to;
        let button = self.held.map_or(json!("none"), |held| json!(held));
        self.mouse(json!({ "type": "mouseMoved", "button": button })).await
    }

    pub async fn click(&mut self, at: Point, button: Button, clicks: u32) -> Result<()> {
        self.move_to(at).await?;
        for count in 1..=clicks {
            self.button(button, true, count).await?;
            self.button(button, false, count).await?;
        }
        Ok(())
    }

    pub async fn button(&mut self, button: Button, down: bool, count: u32) -> Result<()> {
        self.held = down.then_some(button);
        let kind = if down { "mousePressed" } else { "mouseReleased" };
        self.mouse(json!({ "type": kind, "button": button, "clickCount": count })).await
    }

    pub async fn scroll(&self, direction: Direction, amount: f64) -> Result<()> {
        let (x, y) = match direction {
            Direction::Up => (0.0, -amount),
            Direction::Down => (0.0, amount),
            Direction::Left => (-amount, 0.0),
            Direction::Right => (amount, 0.0),
        };
        self.mouse(json!({ "type": "mouseWheel", "deltaX": x, "deltaY": y })).await
    }

    pub async fn write(&self, text: &str, delay_ms: f64) -> Result<()> {
        let delay = Duration::from_secs_f64(delay_ms.clamp(0.0, LONGEST_KEY_DELAY_MS) / 1000.0);
        for (index, character) in text.replace("\r\n", "\n").chars().enumerate() {
            if index > 0 {
                tokio::time::sleep(delay).await;
            }
            self.press(&[character.into()]).await?;
        }
        Ok(())
    }

    pub async fn press(&self, names: &[String]) -> Result<()> {
        let keys = names.iter().map(|name| Key::named(name)).collect::<Result<Vec<_>>>()?;
        let mut modifiers = 0;
        for key in &keys {
            modifiers |= key.modifier;
            let text = match modifiers {
                0 => key.text.clone(),
                SHIFT => key.text.to_uppercase(),
                _ => String::new(),
            };
            self.key("keyDown", key, modifiers, &text).await?;
        }
        for key in keys.iter().rev() {
            modifiers &= !key.modifier;
            self.key("keyUp", key, modifiers, "").await?;
        }
        Ok(())
    }

    async fn mouse(&self, mut event: Value) -> Result<()> {
        event["x"] = self.pointer.x.into();
        event["y"] = self.pointer.y.into();
        self.page.call("Input.dispatchMouseEvent", event).await.map(drop)
    }

    async fn key(&self, kind: &str, key: &Key, modifiers: u8, text: &str) -> Result<()> {
        let event = json!({
            "type": kind, "key": key.key, "code": key.code, "text": text, "modifiers": modifiers,
            "windowsVirtualKeyCode": key.virtual_code,
        });
        self.page.call("Input.dispatchKeyEvent", event).await.map(drop)
    }
}
