//! The functions and variables in a compiler's PTX, and which of them uses which.

use std::collections::HashSet;

struct Item<'a> {
    name: &'a str,
    is_entry: bool,
    /// Counted from 1.
    first_line: usize,
    lines: Vec<&'a str>,
}

pub struct Outline<'a>(Vec<Item<'a>>);

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"_$%.".contains(c))
}

/// Each line, and whether it is the user's inline PTX, which may look like anything.
pub fn marking_inline<'a>(
    lines: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = (&'a str, bool)> {
    let mut is_inline = false;
    lines.map(move |line| {
        is_inline = line.trim() == "// begin inline asm"
            || (is_inline && line.trim() != "// end inline asm");
        (line, is_inline)
    })
}

impl<'a> Outline<'a> {
    pub fn of(ptx: &'a str) -> Self {
        let mut items: Vec<Item> = Vec::new();
        for (number, (line, is_inline)) in (1..).zip(marking_inline(ptx.lines())) {
            let is_name = |word: &&str| {
                word.starts_with(|c: char| c != '.' && !c.is_ascii_digit())
                    && !word.starts_with("func_retval")
            };
            // Each item starts with a directive in the first column.
            if let Some(name) =
                words(line).find(is_name).filter(|_| line.starts_with('.') && !is_inline)
            {
                let is_entry = words(line).any(|word| word == ".entry");
                items.push(Item { name, is_entry, first_line: number, lines: Vec::new() });
            }
            if let Some(item) = items.last_mut() {
                item.lines.push(line.split("//").next().unwrap_or_default().trim());
            }
        }
        Self(items)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(|item| item.name)
    }

    /// With no comments, and no space at their ends.
    pub fn lines_of(&self, name: &str) -> &[&'a str] {
        self.0.iter().rfind(|item| item.name == name).map_or(&[], |item| &item.lines)
    }

    /// The name of the item that has this line, and the line's text.
    pub fn at_line(&self, number: usize) -> Option<(&'a str, &'a str)> {
        let item = self.0.iter().rfind(|item| item.first_line <= number)?;
        Some((item.name, item.lines.get(number - item.first_line)?))
    }

    /// The entries that are the item of this name, or that use it, directly or not.
    pub fn entries_that_reach(&self, name: &str) -> impl Iterator<Item = &'a str> {
        let mut reaching = HashSet::from([name]);
        loop {
            let is_new_user = |item: &&Item| {
                let mut used = item.lines.iter().flat_map(|line| words(line));
                !reaching.contains(item.name) && used.any(|word| reaching.contains(word))
            };
            let users = Vec::from_iter(self.0.iter().filter(is_new_user).map(|item| item.name));
            if users.is_empty() {
                let entries = self.0.iter().filter(|item| item.is_entry).map(|item| item.name);
                return Vec::from_iter(entries.filter(|name| reaching.contains(name))).into_iter();
            }
            reaching.extend(users);
        }
    }
}
