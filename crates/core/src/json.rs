//! JSON numbers as JavaScript has them, where 500 and 500.0 are the same.

use serde_json::Value;

/// Turns 500.0 into 500 at any depth, so that it is written so and is read as a whole number.
pub fn drop_zero_fractions(value: &mut Value) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(drop_zero_fractions),
        Value::Array(items) => items.iter_mut().for_each(drop_zero_fractions),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|&it| it == it as i64 as f64) {
                *value = (whole as i64).into();
            }
        }
        _ => {}
    }
}
