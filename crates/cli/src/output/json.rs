//! JSON as the commands print it, with the core's results put into words.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use stillframe_core::{
    cache::{Risk, RiskKind},
    diagnose::{Cause, CauseKind},
    geometry::Rect,
};

use super::terminal::print;

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(|out| {
        serde_json::to_writer_pretty(&mut *out, value)?;
        Ok(writeln!(out)?)
    })
}

#[derive(Serialize, Deserialize)]
pub struct WordedCause {
    pub kind: CauseKind,
    pub message: String,
    pub region: Option<Rect>,
}

impl From<Cause> for WordedCause {
    fn from(cause: Cause) -> Self {
        Self { kind: cause.kind, message: cause.to_string(), region: cause.region }
    }
}

#[derive(Serialize, Deserialize)]
pub struct WordedRisk {
    pub kind: RiskKind,
    pub message: String,
    pub regions: Vec<Rect>,
}

impl From<&Risk> for WordedRisk {
    fn from(risk: &Risk) -> Self {
        Self { kind: risk.kind(), message: risk.to_string(), regions: risk.regions.clone() }
    }
}
