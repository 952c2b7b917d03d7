//! Threads share a file's chunks, which must change nothing.

use super::values_of;
use vecadd_arrays::Unwatched;
use vecadd_arrays::files::text::{Readings, TextFile, TextOptions};

#[test]
fn any_number_of_threads_gives_the_rows_in_order_or_the_first_fault() {
    let sound = String::from_iter((0..300).map(|row| format!("{row}\n# a remark\n\n"))) + "0.5\n";
    let expected = Vec::from_iter((0..300).map(f64::from).chain([0.5]));
    for threads in [1, 2, 3, 7] {
        let read = |text: &str| {
            let (options, progress) = (TextOptions::default(), &Unwatched);
            Readings::of(TextFile { name: "f", text, options, progress, chunk_bytes: 16, threads })
        };
        assert_eq!(values_of(&read(&sound).unwrap().into_table().unwrap()), expected);
        let error = read(&sound.replace("99\n", "9x\n")).err().unwrap().to_string();
        assert!(error.contains("line 298, column 1"), "{threads}: {error}");
    }
}
