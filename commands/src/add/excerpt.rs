//! Quotes a file in a message.

/// A file's own words in quotes, cut short and with nothing that a terminal would act on.
pub fn excerpt(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown = text.chars().take(LONGEST).map(|c| match c.is_control() {
        true => c.escape_default().collect(),
        false => c.to_string(),
    });
    let more = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("\"{}{more}\"", shown.collect::<String>())
}
