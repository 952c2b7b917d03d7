use crate::machine::{Machine, with_fault, with_gpu, with_no_gpu};
use serde_json::{Value, json};

/// In GB/s. A sample lasts a fixed time by the fake's clock, so a slower GPU does less work for it.
const SLOW: f64 = 2.0;

/// Small, so that the arrays are.
fn small_gpu(name: &str, gb_per_s: f64) -> Machine {
    Machine::new(json!({ "gpus": [{ "name": name, "gb_per_s": gb_per_s, "memory": 32 << 20 }] }))
}

fn rows(report: &Value) -> &Vec<Value> {
    report["rows"].as_array().unwrap()
}

/// Only the row that the fake's virtual clock times, at 50 GB/s.
fn tuned_baseline(gpu: &str) -> String {
    let (length, seconds) = (1 << 17, f64::from(12 << 17) / 50e9);
    let row = json!({ "dtype": "f32", "length": length, "contender": "tuned", "seconds": seconds, "spread": 0.0 });
    let cpu = vecadd_commands::bench::Machine::describe(None).unwrap().cpu;
    json!({ "schema": 1, "gpu": { "name": gpu }, "cpu": cpu, "rows": [row] }).to_string()
}

#[test]
fn every_contender_is_measured_and_verified() {
    let machine = small_gpu("Fake GPU", 50.0);
    let report = machine.run("bench --sizes 2^16,1000 --dtype u8,f64,u8 --json").exits(0).json();
    assert_eq!(rows(&report).len(), 2 * 2 * 15);
    assert_eq!(
        json!([report["verified"], report["gpu"]["name"], report["driver"]["cuda_version"]]),
        json!([true, "Fake GPU", "13.0"])
    );
    assert!(report["cpu"]["name"].is_string() && report["version"].is_string());
    assert!(report["ceilings"]["link_floor_gb_per_s"].is_number());
    let is_tuned = |row: &&Value| {
        row["contender"] == "tuned" && row["dtype"] == "f64" && row["length"] == 65_536
    };
    let tuned = rows(&report).iter().find(is_tuned).unwrap();
    for (figure, expected) in [
        (&tuned["gb_per_s"], 50.0),
        (&tuned["percent_of_peak"], 5.0),
        (&report["ceilings"]["device_copy_gb_per_s"], 50.0),
    ] {
        assert!((figure.as_f64().unwrap() / expected - 1.0).abs() < 1e-3, "{figure}");
    }
}

#[test]
fn flags_choose_every_row_a_chart_or_csv() {
    let machine = small_gpu("Fake GPU", 50.0);
    machine.run("bench --sizes 100 --all-rows --plot chart.SVG").exits(0).says("tuned, one launch");
    assert!(machine.read("chart.SVG").contains("GPU, with transfers"));
    assert!(
        ["than the CPU loop", "than all CPU cores"]
            .map(|it| machine.read("chart.SVG").contains(it))
            == [true; 2]
    );
    let csv = machine.run("bench --sizes 1 --csv").exits(0).stdout;
    assert!(csv.starts_with("dtype,length,") && csv.lines().count() == 1 + 15, "{csv}");
}

#[test]
fn each_operation_is_verified_and_counts_its_own_arrays() {
    let report = small_gpu("Fake GPU", SLOW)
        .run("bench --op all --dtype f64 --sizes 2^16 --json")
        .exits(0)
        .json();
    assert_eq!(report["verified"], true);
    for (op, arrays, count) in [
        ("copy", 2.0, 12),
        ("scale", 2.0, 12),
        ("add", 3.0, 15),
        ("triad", 3.0, 12),
        ("dot", 2.0, 9),
    ] {
        let of_op: Vec<_> = rows(&report).iter().filter(|row| row["op"] == op).collect();
        let bytes =
            of_op[0]["gb_per_s"].as_f64().unwrap() * 1e9 * of_op[0]["seconds"].as_f64().unwrap();
        assert_eq!((of_op.len(), bytes.round()), (count, arrays * 8.0 * 65_536.0), "{op}");
    }
    assert_eq!(report["conclusions"].as_array().unwrap().len(), 5);
}

#[test]
fn a_wrong_output_of_any_operation_exits_1() {
    let gpu = json!({ "fault": "skip_last", "memory": 4 << 20, "gb_per_s": SLOW / 1e3 });
    let report = Machine::new(json!({ "gpus": [gpu] }))
        .run("bench --op triad,dot --sizes 100 --json")
        .exits(1)
        .json();
    for row in rows(&report) {
        assert_eq!(
            row["mismatches"] == 0,
            row["contender"].as_str().unwrap().starts_with("cpu"),
            "{row}"
        );
    }
}

#[test]
fn impossible_event_times_give_way_to_the_hosts_clock() {
    for (factor, clock) in
        [(1.0, "gpu"), (0.0, "host"), (-1.0, "host"), (1e-4, "host"), (1e9, "host")]
    {
        let machine =
            Machine::new(json!({ "gpus": [{ "event_time_factor": factor, "memory": 32 << 20 }] }));
        let bench = machine.run("bench --op copy --sizes 1000 --json").exits(0);
        assert_eq!(bench.stderr.contains("timed by the host's clock"), clock == "host");
        assert_eq!(
            rows(&bench.json()).iter().find(|row| row["contender"] == "tuned").unwrap()["clock"],
            clock
        );
        assert_eq!(machine.run("run -n 1000 --json").exits(0).json()["kernel_clock"], clock);
    }
    let machine = Machine::new(json!({ "gpus": [{ "event_time_factor": 0.0 }] }));
    machine.run("check").exits(0).says("timed by the host's clock");
}

#[test]
fn a_result_has_its_date_and_the_gpus_state_and_every_field_is_documented() {
    fn assert_documented(value: &Value) {
        for (name, inner) in value.as_object().into_iter().flatten() {
            assert!(
                include_str!("../../docs/reference.md").contains(&format!("`{name}`")),
                "{name}"
            );
            assert_documented(inner);
        }
        value.as_array().into_iter().flatten().for_each(assert_documented);
    }
    let machine = small_gpu("Fake GPU", 40.0);
    machine.write("old.json", tuned_baseline("Fake GPU"));
    let text = machine.run("bench --baseline old.json --json").exits(1).stdout;
    let report: Value = serde_json::from_str(&text).unwrap();
    assert!(humantime::parse_rfc3339(report["created"].as_str().unwrap()).is_ok());
    assert_eq!(report["gpu_state"]["ecc"], true);
    assert_documented(&report);
    assert_documented(
        &machine.write("new.json", text).run("compare old.json new.json --json").exits(1).json(),
    );
}

#[test]
fn with_no_gpu_it_runs_the_cpu_rows_and_says_so() {
    let machine = with_no_gpu();
    assert!(machine.run("bench --sizes 1000").exits(0).stdout.starts_with("No GPU was used"));
    let report = machine.run("bench --sizes 1000 --json").exits(0).json();
    let contenders: Vec<_> = rows(&report).iter().map(|row| &row["contender"]).collect();
    assert_eq!(
        json!([report["backend"], report["gpu"], contenders]),
        json!(["cpu", null, ["cpu_loop", "cpu_all_cores", "cpu_loop_warm", "cpu_all_cores_warm"]])
    );
}

#[test]
fn the_loops_give_the_references_bits_on_a_length_that_ends_within_a_block() {
    for work in ["--dtype f16,bf16,i8", "--op all --dtype f32,f64"] {
        with_no_gpu().run(&format!("bench {work} --sizes 50001 --only cpu_loop")).exits(0);
    }
}

#[test]
fn the_default_sweep_is_cut_to_what_fits() {
    let report = Machine::new(json!({ "gpus": [{ "memory": 100_000 }] }))
        .run("bench --json")
        .exits(0)
        .json();
    assert_eq!(rows(&report).last().unwrap()["length"], 4096);
    assert!(report["warnings"].to_string().contains("lengths from 2^14 do not fit"));
}

#[test]
fn a_wrong_output_shows_in_each_gpu_row_and_gives_no_conclusion_and_no_chart() {
    let machine = with_fault(json!("skip_last"));
    let run = machine.run("bench --sizes 5000 --json-file run.json --plot chart.svg").exits(1);
    assert!(!run.stdout.contains("× ") && !run.stdout.contains("breaks even"), "{}", run.stdout);
    run.says("WRONG").says("no chart is drawn");
    machine.run("bench --from run.json --only cpu --plot chart.svg").exits(1).says("WRONG");
    assert!(!machine.path("chart.svg").exists());
    machine
        .write("chart.svg", "Medians of verified runs")
        .run("bench --from run.json --plot chart.svg")
        .exits(1);
    let chart = machine.read("chart.svg");
    assert!(
        roxmltree::Document::parse(&chart).is_ok()
            && chart.contains("wrong")
            && !chart.contains("verified")
    );
    machine.run("bench --baseline run.json").exits(2).says("some of its results were wrong");
    let report: Value = serde_json::from_str(&machine.read("run.json")).unwrap();
    assert_eq!(report["conclusions"], json!([]));
    let wrong: Vec<bool> = rows(&report).iter().map(|row| row["mismatches"] != 0).collect();
    assert_eq!(wrong, [[false; 2].as_slice(), &[true; 8], &[false; 2], &[true; 3]].concat());
}

#[test]
fn where_nothing_can_be_pinned_the_other_rows_remain() {
    let machine = Machine::new(
        json!({ "gpus": [{ "memory": 32 << 20 }], "fail": [{ "call": "cuMemAllocHost_v2", "code": 2 }] }),
    );
    assert_eq!(
        rows(&machine.run("bench --sizes 100 --json").exits(0).says("would not pin").json()).len(),
        14
    );
}

#[test]
fn a_baseline_fails_only_a_slowdown_and_names_other_hardware() {
    let baseline = tuned_baseline("Old");
    let compare = |name, gb_per_s| {
        small_gpu(name, gb_per_s).write("old.json", &baseline).run("bench --baseline old.json")
    };
    assert!(
        !compare("Old", 49.0)
            .exits(0)
            .says("0 of 1 rows are slower")
            .stdout
            .contains("hardware differs")
    );
    compare("New", 500.0)
        .exits(0)
        .says("The hardware differs: the GPU was Old, and is now New")
        .says("FASTER: 2^17 f32, tuned");
    compare("Old", 40.0).exits(1).says("SLOWER: 2^17 f32, tuned, back to back").says("+25%");
    with_no_gpu()
        .write("old.json", &baseline)
        .run("bench --baseline old.json --device cpu")
        .exits(2)
        .says("none of this run's rows");
}

#[test]
fn a_saved_regression_is_shown_again_with_its_exit_code() {
    let machine = small_gpu("Fake GPU", 40.0);
    machine.write("old.json", tuned_baseline("Fake GPU"));
    let measured = machine.run("bench --baseline old.json --json-file new.json").exits(1);
    assert_eq!(machine.run("bench --from new.json").exits(1).stdout, measured.stdout);
    assert_eq!(machine.run("bench --from new.json --json").stdout, machine.read("new.json"));
    machine.run("bench --from new.json --only cpu").exits(1).says("SLOWER: 2^17 f32, tuned");

    // As the first release wrote it.
    let mut saved: Value = serde_json::from_str(&machine.read("new.json")).unwrap();
    let is_old = |key: &String, _: &mut Value| key.starts_with("rows_c") || key == "slowdowns";
    saved["baseline"].as_object_mut().unwrap().retain(is_old);
    saved["baseline"]["slowdowns"][0].as_object_mut().unwrap().remove("verdict");
    machine.write("first.json", saved.to_string()).run("bench --from first.json").exits(1);
}

/// The file is from a real run, and must never be regenerated.
#[test]
fn a_stored_baseline_of_schema_1_opens_whole() {
    let machine = small_gpu("Fake GPU", 50.0);
    machine.write("old.json", include_str!("../stored/baseline-schema-1.json"));
    // The verdict is a matter of time, so only what was read is asserted.
    let baseline = &machine.run("bench --sizes 2^10 --baseline old.json --json").json()["baseline"];
    assert_eq!(json!([baseline["rows_compared"], baseline["rows_not_measured"]]), json!([10, 90]));
    assert!(baseline["hardware_differences"].to_string().contains("NVIDIA H200"));
}

#[test]
fn bad_input_exits_2() {
    let machine = with_gpu();
    let row =
        json!({ "dtype": "f32", "length": 8, "contender": "tuned", "seconds": 1.0, "spread": 0.0 });
    let baseline = json!({ "schema": 1, "cpu": { "name": "" }, "rows": [row] }).to_string();
    machine
        .write("good.json", &baseline)
        .write("cut.json", &baseline[..40])
        .write("run.json", machine.run("-n 1 --json").stdout);
    machine
        .write("future.json", baseline.replace("\"schema\":1", "\"schema\":2"))
        .write("zero.json", baseline.replace("1.0", "0"));
    for (flags, message) in [
        ("--sizes 0", "an empty add"),
        ("--sizes 2^50", "cannot fit"),
        ("--op sum", "give all, or any of copy, scale"),
        ("--op all --dtype f32,u8", "copy takes f32 and f64, and not u8"),
        ("--dtype f32,u8 --fill 1,300", "not a number that u8 can hold"),
        ("--csv --json", "choose one"),
        ("--markdown --csv", "choose one"),
        ("--only gpu", "give kernels, transfers, cpu, or any of cpu_loop"),
        ("--only simple --op dot", "leaves no row"),
        ("--only kernels --device cpu", "leaves no row"),
        ("--samples 0", "--samples"),
        ("--csv-file x --markdown-file ./x", "both name"),
        ("--baseline good.json --json-file good.json", "both name"),
        ("--from good.json --compress", "cannot be used with"),
        ("--from good.json --only cpu", "none of the rows"),
        ("--from cut.json", "cut.json"),
        ("--plot chart.png", "should end in .svg"),
        ("--plot no/chart.svg", "cannot write no/chart.svg"),
        ("--baseline missing.json", "cannot read"),
        ("--baseline cut.json", "is not a baseline"),
        ("--baseline run.json", "is not a baseline"),
        ("--baseline future.json", "its schema is 2"),
        ("--baseline zero.json", "impossible time"),
        ("--baseline good.json --sizes 9", "none of this run's rows"),
    ] {
        machine.run(&format!("bench {flags}")).exits(2).says(message);
    }
}

#[test]
fn compressed_rates_name_their_data_and_are_no_share_of_the_peak() {
    let machine = Machine::new(json!({ "gpus": [{ "compresses": true, "memory": 32 << 20 }] }));
    let flags = "bench --op copy --sizes 100 --compress --fill 1.5,-2";
    let saved = machine.run(&format!("{flags} --json --plot chart.svg")).exits(0);
    let report = saved.json();
    assert_eq!(json!([report["compressed"], report["fill"]]), json!([true, "1.5,-2"]));
    assert!(rows(&report).iter().all(|row| row["percent_of_peak"].is_null()));
    let (chart, label) = (machine.read("chart.svg"), "--fill 1.5,-2, in compressed memory");
    assert!(chart.contains(label) && !chart.contains("peak"));
    machine.run(flags).exits(0).says(label);

    machine.write("packed.json", saved.stdout).write("plain.json", tuned_baseline("Fake GPU"));
    machine
        .run("bench --baseline packed.json")
        .exits(2)
        .says("--fill 1.5,-2 and compressed memory");
    machine.run("compare plain.json packed.json").exits(2).says("measured on other data");
    machine.run("compare packed.json packed.json").exits(0).says(label);

    let text = machine.run("run -n 99 --compress --fill 1.5,-2").exits(0).says(label).stdout;
    assert!(!text.contains("peak"), "{text}");
}

#[test]
fn where_nothing_compresses_it_says_so_and_gives_ordinary_figures() {
    for machine in [small_gpu("Fake GPU", 50.0), with_no_gpu()] {
        for command in ["bench --op copy --sizes 100", "run -n 99"] {
            let run = machine.run(&format!("{command} --compress --json")).exits(0);
            assert_ne!(run.says("ordinary memory is used").json()["compressed"], true);
        }
    }
}

#[test]
fn no_cold_figure_comes_from_a_launch_that_turns_round() {
    let machine = small_gpu("Fake GPU", 50.0);
    machine.run("run -n 2^19").exits(0);
    assert_eq!(machine.most("/launches_backwards"), 0);
    // This fills the arrays, so the cold rows have no other window to go to. Only the warm one turns.
    machine.run("bench --sizes 2^21").exits(0);
    let (backwards, all) =
        (machine.most("/launches_backwards"), machine.most("/launches/tuned_f32_add"));
    assert!(backwards > 0 && 4 * backwards < all, "{backwards} of {all}");
}

#[test]
fn one_run_writes_every_form_and_is_shown_alike_with_no_gpu() {
    let (machine, elsewhere) = (small_gpu("Fake GPU", 50.0), with_no_gpu());
    let files = "--json-file a.json --csv-file a.csv --markdown-file a.md --plot a.svg";
    let measured = machine.run(&format!("bench --sizes 100,2^12 {files}")).exits(0);
    let utf_16 = format!("\u{feff}{}", machine.read("a.json").replace('\n', "\r\n"));
    elsewhere.write("saved.json", Vec::from_iter(utf_16.encode_utf16().flat_map(u16::to_le_bytes)));
    let shown = elsewhere.run(&format!("bench --from saved.json {files}")).exits(0);
    assert_eq!(measured.stdout, shown.stdout);
    for file in ["a.json", "a.csv", "a.md", "a.svg"] {
        assert_eq!(machine.read(file), elsewhere.read(file));
    }
    assert_eq!(elsewhere.run("bench --from a.json --markdown").stdout, machine.read("a.md"));
    elsewhere.write("first.json", include_str!("../stored/baseline-schema-1.json"));
    elsewhere.run("bench --from first.json --plot b.svg").exits(0).says("all 100 rows");
}

#[test]
fn only_chooses_rows_and_a_baseline_keeps_the_choice() {
    let machine = small_gpu("Fake GPU", SLOW);
    let flags = "--op all --sizes 2^17 --only tuned --samples 12 --json-file old.json";
    machine.run(&format!("bench {flags}")).exits(0).says("2^17 f32 triad");
    let report: Value = serde_json::from_str(&machine.read("old.json")).unwrap();
    assert_eq!(rows(&report).len(), 5);
    for row in rows(&report) {
        let times =
            ["least_seconds", "seconds", "greatest_seconds"].map(|it| row[it].as_f64().unwrap());
        assert!(times.is_sorted() && row["samples"].as_u64().unwrap() >= 12, "{row}");
        assert_eq!(json!([row["contender"], row["speedup_over_cpu_loop"]]), json!(["tuned", null]));
    }
    assert_eq!(rows(&machine.run("bench --baseline old.json --json").exits(0).json()).len(), 5);
    machine.run("bench --sizes 2^17 --json-file all.json").exits(0);
    machine.run("compare all.json old.json").exits(0).says("0 of 1 rows");
    machine.run("compare all.json all.json --only kernels").exits(0).says("0 of 7 rows");
    with_no_gpu().run("bench --only kernels").exits(3);
}

#[test]
fn run_says_how_many_times_faster_the_gpu_is_unless_it_was_wrong() {
    with_gpu().run("run -n 1000").exits(0).says("than the CPU loop without transfers, and");
    let wrong = with_fault(json!("skip_last")).run("run -n 1000").exits(1);
    assert!(!wrong.stdout.contains("than the CPU loop"));
}
