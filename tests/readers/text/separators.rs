//! Commas, points and spaces: which separate, and which are part of a number.

use super::{add, add_with, assert_refused, flags, values};

/// The pair is refused, and the flags that the message names give these sums in turn.
#[track_caller]
fn assert_readings(a: &str, b: &str, expected: &[&[f64]]) {
    let error = add(a, b).expect_err(a);
    assert!(error.contains("a, line ") && error.contains("more than one way"), "{error}");
    let sums = error.lines().skip(1).map(|line| add_with(&flags(line), a, b).expect(line).0);
    assert_eq!(Vec::from_iter(sums), expected, "{error}");
}

#[test]
fn each_reading_of_an_ambiguous_pair_is_named_with_flags_that_give_it() {
    assert_readings("1,25\n2,50\n", "1,8\n3,5\n", &[&[2.0, 33.0, 5.0, 55.0], &[1.25 + 1.8, 6.0]]);
    assert_readings("0,5\n0,25\n", "0,6\n0,25\n", &[&[0.0, 11.0, 0.0, 50.0], &[1.1, 0.5]]);
    assert_readings(
        "1,234\n5,678\n",
        "1,900\n2,500\n",
        &[&[2.0, 1134.0, 7.0, 1178.0], &[3134.0, 8178.0], &[1.234 + 1.9, 5.678 + 2.5]],
    );
    assert_readings("1 200\n", "3 400\n", &[&[4.0, 600.0], &[4600.0]]);
    assert_readings("1.250;5\n", "1;2\n", &[&[2.25, 7.0], &[1251.0, 7.0]]);
    assert_readings("\"1,250\",5\n", "1;2\n", &[&[1251.0, 7.0], &[2.25, 7.0]]);
    assert_readings("a\tb\n1.200\t950\n", "a\tb\n0,5\t1,5\n", &[&[1.7, 951.5], &[1200.5, 951.5]]);
    assert_readings(
        "Umsatz\n1.200\n950\n",
        "Umsatz\n1.200.000\n950\n",
        &[&[1_200_001.2, 1900.0], &[1_201_200.0, 1900.0]],
    );
}

#[test]
fn the_message_shows_the_first_line_in_doubt() {
    assert_refused(
        "x\n7\n1,234\n",
        "f, line 3: \"1,234\" can be read in more than one way\n  for 1234, give --decimal-point\n  for 1.234, give --decimal-comma",
    );
}

#[test]
fn plain_numbers_a_headers_width_or_another_row_need_no_flag() {
    for (file, expected) in [
        ("1.5\n", &[1.5][..]),
        ("1.234\n", &[1.234]),
        ("1.234,2.345\n", &[1.234, 2.345]),
        ("1,2,3\n", &[1.0, 2.0, 3.0]),
        ("x,y\n1,25\n", &[1.0, 25.0]),
        ("Wert in m\n1,25\n", &[1.25]),
        ("x y\n1 200\n", &[1.0, 200.0]),
        ("n\n1 200\n", &[1200.0]),
        ("Title\n0,2.5\n1,5\n", &[0.0, 2.5, 1.0, 5.0]),
        ("1,25\n2\n", &[1.25, 2.0]),
        ("1,25\n2,-5\n", &[1.0, 25.0, 2.0, -5.0]),
        ("1,234\n0.5\n", &[1234.0, 0.5]),
        ("1.234;0,5\n", &[1234.0, 0.5]),
        ("1,5 20,5\n", &[1.5, 20.5]),
    ] {
        assert_eq!(values(file), expected, "{file:?}");
    }
    assert_refused("x,y\n1,5\n2\n", "line 3, column 2: the row is ragged");
    assert_refused("Title\n\n1,5\n", "more than one way");
}

#[test]
fn one_file_is_a_sign_for_the_other_and_two_clear_ones_may_differ() {
    for (a, b, sums) in [
        ("1,250;5\n", "0,5;1\n", [1.75, 6.0]),
        ("1,250;5\n", "0.5,1\n", [1250.5, 6.0]),
        ("1,5\n2,5\n", "3\n4\n", [4.5, 6.5]),
        ("1,5\n", "3;4\n", [4.0, 9.0]),
        ("1,5;2\n", "0.25,1\n", [1.75, 3.0]),
    ] {
        assert_eq!([add(a, b), add(b, a)], [(); 2].map(|()| Ok(sums.to_vec())), "{a:?} + {b:?}");
    }
    assert_eq!(add_with(&flags("--decimal-comma"), "1,5\n", "0.25\n").unwrap().0, [1.75]);
}

#[test]
fn a_stray_separator_at_the_end_of_a_row_changes_nothing() {
    for rows in [
        ["1 20", "3 40"],
        ["1,-5", "2,5"],
        ["1.25", "2.345"],
        ["1\t200", "3\t400"],
        ["1;2,5", "3;4"],
    ] {
        let ([first, second], clean) = (rows, values(&rows.join("\n")));
        for stray in [";", "\t", " ", "; ", " ;", "\u{a0}"] {
            for file in
                [format!("{first}{stray}\n{second}\n"), format!("{first}\n{second}{stray}\n")]
            {
                assert_eq!(values(&file), clean, "{file:?}");
            }
        }
    }
}
