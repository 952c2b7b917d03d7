//! Quotes a file in a message.

use crate::escaped;

/// A file's own words in quotes, cut short and with nothing that a terminal would act on.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown = escaped(&String::from_iter(text.chars().take(LONGEST)));
    let more = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("\"{shown}{more}\"")
}
