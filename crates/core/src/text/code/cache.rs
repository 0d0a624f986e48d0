//! Cache thresholds, to spread into the user's own options.

use super::snippet::quoted;
use crate::cache::{CallAdvice, ClientAdvice, Command, Thresholds};

pub fn for_cached_client(advice: &ClientAdvice) -> String {
    let &ClientAdvice { find: Thresholds { screen, element }, assert } = advice;
    format!(
        "// Spread it into your own options: TestDriver(context, {{ ...yourOptions, ...clientCache }})\n\
         const clientCache = {{\n  cache: {{ thresholds: {{ find: {{ screen: {screen}, element: {element} }}, \
         assert: {assert} }} }},\n}};"
    )
}

/// `number` keeps the constants of several calls apart. A bare number is never given in place of
/// the options, as the SDK's `find` drops it.
pub fn for_cached_call(advice: &CallAdvice, number: usize) -> String {
    let Thresholds { screen, element } = advice.thresholds;
    let options = match advice.command {
        Command::Assert => format!("{{ threshold: {screen} }}"),
        Command::Find if !advice.thresholds.is_off() => {
            format!("{{ cache: {{ thresholds: {{ screen: {screen}, element: {element} }} }} }}")
        }
        _ => format!("{{ cache: {{ thresholds: {{ screen: {screen} }} }} }}"),
    };
    let (command, description) = (advice.command.name(), quoted(&advice.description));
    let location =
        advice.location.as_ref().map_or(String::new(), |it| format!(" at {}", quoted(it)));
    format!(
        "// {command} {description}{location}\n\
         // Spread it into that call's own options: {{ ...yourOptions, ...cache{number} }}\n\
         const cache{number} = {options};"
    )
}
