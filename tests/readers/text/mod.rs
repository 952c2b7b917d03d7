mod bad_cells;
mod formats;
mod headings;
mod labels;
mod numbers;
mod plain_rows;
mod random;
mod separators;
mod threads;
mod two_files;

use vecadd_arrays::Unwatched;
use vecadd_arrays::files::text::{
    DecimalMark, Readings, Separator, Table, TextFile, TextOptions, decode, narrow, require_aligned,
};

const CLEAN: [f64; 4] = [1234.5, -2.0, 0.004, 7.0];

fn values_of(table: &Table) -> Vec<f64> {
    (0..table.rows).flat_map(|row| table.row(row)).collect()
}

/// In small chunks, so that short tables cross their edges.
fn file<'a>(name: &'a str, text: &'a str, options: TextOptions) -> TextFile<'a> {
    TextFile { name, text, options, progress: &Unwatched, chunk_bytes: 16, threads: 1 }
}

fn readings_of(name: &str, text: &str, options: &TextOptions) -> anyhow::Result<Readings> {
    Readings::of(file(name, text, *options))
}

/// The shape, the values and the notices, or the error.
fn read_with(
    options: &TextOptions,
    file: impl AsRef<[u8]>,
) -> Result<(Vec<usize>, Vec<f64>, String), String> {
    let read = || {
        let mut readings = readings_of("f", &decode("f", file.as_ref())?, options)?;
        narrow([Ok(&mut readings), Err(usize::MAX)]);
        readings.into_table()
    };
    let table = read().map_err(|error| error.to_string())?;
    Ok((table.shape().0, values_of(&table), table.left_out.notices.join("\n")))
}

/// The sums and the notices of the pairing, or the error.
fn add_with(options: &TextOptions, a: &str, b: &str) -> Result<(Vec<f64>, Vec<String>), String> {
    let add = || {
        let (mut a, mut b) = (readings_of("a", a, options)?, readings_of("b", b, options)?);
        narrow([Ok(&mut a), Ok(&mut b)]);
        let (a, b, mut notices) = (a.into_table()?, b.into_table()?, Vec::new());
        anyhow::ensure!(a.shape() == b.shape(), "the shapes differ");
        require_aligned([("a", &a), ("b", &b)], &mut notices)?;
        Ok((values_of(&a).iter().zip(values_of(&b)).map(|(a, b)| a + b).collect(), notices))
    };
    add().map_err(|error| error.to_string())
}

fn add(a: &str, b: &str) -> Result<Vec<f64>, String> {
    add_with(&TextOptions::default(), a, b).map(|(sums, _)| sums)
}

/// The options of a command line.
fn flags(line: &str) -> TextOptions {
    let after = |flag| line.split_once(flag)?.1.split_whitespace().next();
    let is_named = |it: &Separator| after("--separator") == Some(&format!("{it:?}").to_lowercase());
    TextOptions {
        mark: after("--decimal-")
            .map(|mark| if mark == "comma" { DecimalMark::Comma } else { DecimalMark::Point }),
        separator: Separator::ALL.into_iter().find(is_named),
        skip_lines: after("--skip-lines").map(|count| count.parse().unwrap()),
        row_labels: after("--row-labels=").map(|count| count.parse().unwrap()),
    }
}

#[track_caller]
fn values(file: &str) -> Vec<f64> {
    read_with(&TextOptions::default(), file).expect(file).1
}

#[track_caller]
fn notices(file: &str) -> String {
    read_with(&TextOptions::default(), file).expect(file).2
}

#[track_caller]
fn assert_refused(file: &str, words: &str) {
    let error = read_with(&TextOptions::default(), file).expect_err(file);
    assert!(error.contains(words), "{file:?}: {error}");
}
