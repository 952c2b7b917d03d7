//! The report as text, Markdown, CSV and charts.

pub mod answer;
pub mod chart;
pub mod csv;
pub mod files;
mod page;
mod table;
pub mod text;
