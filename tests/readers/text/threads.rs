//! Threads share a file's chunks, which must change nothing.

use super::{file, values_of};
use vecadd_arrays::files::text::{Readings, Table, TextFile, TextOptions};

const THREADS: [usize; 4] = [1, 2, 3, 7];

fn read(text: &str, threads: usize) -> anyhow::Result<Table> {
    Readings::of(TextFile { threads, ..file("f", text, TextOptions::default()) })?.into_table()
}

fn rows(row: impl Fn(u32) -> String) -> String {
    String::from_iter((0..300).map(row))
}

#[test]
fn rows_come_in_order_and_the_first_fault_is_named() {
    let sound = rows(|n| format!("{n}\n# a remark\n\n")) + "0.5\n";
    let expected = Vec::from_iter((0..300).map(f64::from).chain([0.5]));
    for threads in THREADS {
        assert_eq!(values_of(&read(&sound, threads).unwrap()), expected);
        let error = read(&sound.replace("99\n", "9x\n"), threads).err().unwrap().to_string();
        assert!(error.contains("line 298, column 1"), "{threads}: {error}");
    }
}

#[test]
fn labels_signs_of_zeros_and_complex_numbers_keep_their_places() {
    let labelled = "name,x,y\n".to_owned() + &rows(|n| format!("row{n},{n},-{}\n", n % 100));
    let complex = rows(|n| format!("{n}+1j\n"));
    for threads in THREADS {
        let found = read(&labelled, threads).unwrap().found;
        assert_eq!(found.labels, rows(|n| format!("row{n}\n")));
        assert_eq!(found.negative_zeros, [1, 201, 401]);
        let expected = Vec::from_iter((0..300).flat_map(|n| [f64::from(n), 1.0]));
        assert_eq!(values_of(&read(&complex, threads).unwrap()), expected);
    }
}
