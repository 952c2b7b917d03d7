//! .npy and raw inputs.

use super::{npy, ramp};
use crate::command::finish;
use crate::machine::{with_fault, with_gpu, with_no_gpu};
use serde_json::json;
use std::fs;

#[test]
fn many_blocks_come_out_in_order_on_either_backend_which_is_named() {
    const LEN: u32 = 1_000_003;
    let doubled: Vec<u8> = (0..LEN).flat_map(|i| (2 * i).to_le_bytes()).collect();
    for (machine, device) in [(with_gpu(), "on GPU 0"), (with_no_gpu(), "on the CPU")] {
        machine.write("a.NPY", npy("'<u4'", false, &format!("({LEN},)"), &ramp(LEN)));
        machine.write("b.raw", ramp(LEN));
        let finished = machine.run("add a.NPY b.raw --raw-dtype u32 -o c.bin --verify");
        finished.exits(0).says(device).says("verified").says("wrote c.bin");
        assert!(fs::read(machine.path("c.bin")).unwrap() == doubled);
    }
}

#[test]
fn orders_byte_orders_and_types_may_differ() {
    let machine = with_no_gpu();
    machine.write("c.npy", npy("'|u1'", false, "(2, 3)", &[1, 2, 3, 4, 5, 6]));
    let columns: Vec<u8> =
        [10i16, 40, 20, 50, 30, -60].iter().flat_map(|x| x.to_be_bytes()).collect();
    machine.write("f.npy", npy("'>i2'", true, "(2, 3)", &columns));
    let report = machine.run("add c.npy f.npy --json").exits(0).json();
    assert_eq!(report["values"], json!([11, 22, 33, 44, 55, -54]));
    assert_eq!((&report["dtype"], &report["shape"]), (&json!("i16"), &json!([2, 3])));

    machine.run("add f.npy f.npy -o twice.npy").exits(0);
    assert_eq!(machine.run("add twice.npy c.npy").exits(0).stdout, "21 42 63\n84 105 -114\n");
    machine.run("add c.npy f.npy --dtype u32").exits(2).says("f.npy holds i16").says("same-kind");
    machine.run("add c.npy f.npy --dtype bf16 -o x.npy").exits(2).says(".npy has no bf16");
}

#[test]
fn a_pipe_may_carry_npy() {
    let machine = with_no_gpu();
    machine.write("a.npy", npy("'<u4'", false, "(3,)", &ramp(3)));
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(&mut writer, &fs::read(machine.path("a.npy")).unwrap()).unwrap();
    drop(writer);
    assert_eq!(finish(machine.command("add - a.npy").stdin(reader)).exits(0).stdout, "0\n2\n4\n");
}

#[test]
fn a_bad_file_is_named_with_its_cause() {
    let machine = with_no_gpu();
    machine.write("good.npy", npy("'<u4'", false, "(2, 3)", &ramp(6)));
    let of_type = |descr| npy(descr, false, "(2, 3)", &[0; 96]);
    let of_shape = |shape| npy("'<u4'", false, shape, &ramp(6));
    for (file, cause) in [
        (of_shape("(3, 2)"), "good.npy is (2, 3), and bad.npy is (3, 2)"),
        (of_shape("(6,)"), "no broadcasting"),
        (of_shape("(2, 4)"), "takes 32 bytes, and it holds 24"),
        (of_shape("(1000000000000,)"), "is cut short"),
        (of_shape("(-2, 3)"), "impossible shape"),
        (of_shape("(100000000000000000000,)"), "(100000000000000000000,)"),
        (of_shape("(0, 4294967296, 4294967296)"), "impossible shape"),
        (of_type("'|b1'"), "bool"),
        (of_type("'<U4'"), "strings"),
        (of_type("'|O'"), "pickled"),
        (of_type("'<f16'"), "long doubles"),
        (of_type("[('x', '<f4')]"), "records"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".into(), "a header of 4294967295 bytes"),
        (b"\x93NUMPY\x09\x00".into(), "version 9.0"),
        (b"PK\x03\x04....".into(), ".npz"),
        (b"1,2,3\n4,5,6\n".into(), "not a .npy file"),
        (Vec::new(), "cut short"),
    ] {
        machine
            .write("bad.npy", file)
            .run("add good.npy bad.npy")
            .exits(2)
            .says("bad.npy")
            .says(cause);
    }
    machine.write("odd.bin", [0; 7]).write("zeros", [0; 99]);
    for (arguments, cause) in [
        ("odd.bin odd.bin", "--raw-dtype"),
        ("odd.bin odd.bin --raw-dtype f32", "7 bytes are not whole elements"),
        ("good.npy missing.npy", "cannot read missing.npy"),
        ("good.npy .", "cannot read ."),
        (if cfg!(unix) { "/dev/zero /dev/zero" } else { "zeros zeros" }, "neither .npy nor text"),
        ("- -", "only one"),
    ] {
        let report = machine.run(&format!("add {arguments} --json")).exits(2).says(cause).json();
        assert_eq!(report["error"]["kind"], "bad_input");
    }
}

#[test]
fn a_file_cut_at_any_byte_is_refused() {
    let (machine, whole) = (with_no_gpu(), npy("'<u4'", false, "(2,)", &ramp(2)));
    for len in 0..whole.len() {
        machine.write("a.npy", &whole[..len]).run("add a.npy a.npy").exits(2).says("cut short");
    }
}

#[test]
fn verify_catches_a_wrong_gpu_and_keeps_the_old_output() {
    let machine = with_fault(json!("flip_bit"));
    machine.write("a.bin", ramp(100)).write("c.bin", "old");
    let report =
        machine.run("add a.bin a.bin --raw-dtype u32 -o c.bin --verify --json").exits(1).json();
    assert!(report["verified"] == false && report["mismatches"] == 1 && report["output"].is_null());
    assert_eq!(machine.read("c.bin"), "old");
    assert_eq!(
        machine.run("add a.bin a.bin --raw-dtype u32 --verify").exits(1).says("WRONG").stdout,
        ""
    );
}

#[test]
fn known_formats_are_refused_under_any_name_and_text_read_as_raw_is_noted() {
    let machine = with_no_gpu();
    for (file, what) in [
        (&b"PK\x03\x04\x14\0\0\0"[..], "zip"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x33\x34", "gzip"),
        (b"\x80\x04\x95\x05\0\0\0\0\0\0\0]\x94K\x01a.", "pickle"),
        (b"\x80\x02]q\0K\x01a.", "pickle"),
        (b"(lp0\nI1\na.", "pickle"),
    ] {
        for name in ["a.bin", "a.dat", "a.csv"] {
            machine
                .write(name, file)
                .run(&format!("add {name} {name} --raw-dtype u8"))
                .exits(2)
                .says(what);
        }
    }
    for (file, is_noted) in [
        (&b"1.5\n2.5\n"[..], true),
        (b"\x1f\x8b\x80\x3f\0\0\0\x40", false),
        (b"\x80\x02cA\0\0\0\x40", false),
    ] {
        let added = machine.write("a.bin", file).run("add a.bin a.bin --raw-dtype f32").exits(0);
        assert_eq!(added.stderr.contains("looks like text"), is_noted);
    }
}

/// The sums go to a pipe that is not read, so the add cannot get ahead.
#[test]
fn an_input_that_is_rewritten_meanwhile_is_an_error() {
    use std::io::{Read, Write};
    use std::process::Stdio;
    let machine = with_no_gpu();
    let mut input = fs::File::create(machine.path("a.bin")).unwrap();
    input.set_len(64 << 20).and_then(|()| input.set_modified(std::time::UNIX_EPOCH)).unwrap();
    let mut command = machine.command("add a.bin a.bin --raw-dtype u64");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    input.write_all(b"new").unwrap();
    drop(input);
    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(2));
    assert!(
        String::from_utf8_lossy(&ended.stderr)
            .contains("a.bin was changed while it was being read")
    );
}
