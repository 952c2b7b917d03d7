//! Stored PTX is used only while it and all that it was made from are unchanged.

use std::fs;
use vecadd_build::internal::{Sources, load, save};

#[test]
fn every_change_that_could_matter_is_noticed_and_no_other() {
    for (file, text, culprit) in [
        ("kernels/src/lib.rs", Some("mod a;\r\n"), None),
        ("kernels/src/.lib.rs", Some("an editor's"), None),
        ("kernels/src/lib.rs~", Some("a backup"), None),
        ("kernels/src/lib.rs", Some("mod b;\n"), Some("kernels/src/lib.rs has changed")),
        ("kernels/src/a/new.rs", Some(""), Some("kernels/src/a/new.rs has changed")),
        ("kernels/src/a/mod.rs", None, Some("kernels/src/a/mod.rs has changed")),
        ("ptx/sm_90.ptx", Some("edited"), Some("ptx/sm_90.ptx has changed")),
        ("ptx/sm_52.ptx", None, Some("ptx/sm_52.ptx is missing")),
        ("ptx/fingerprint", Some(""), Some("has changed")),
    ] {
        let project = tempfile::tempdir().unwrap();
        let at = |name: &str| project.path().join(name);
        fs::create_dir_all(at("kernels/src/a")).unwrap();
        fs::write(at("kernels/src/lib.rs"), "mod a;\n").unwrap();
        fs::write(at("kernels/src/a/mod.rs"), "").unwrap();
        let (sources, ptx) =
            (|| Sources::read(&at("kernels")).unwrap(), ["new", "old"].map(String::from));
        save(&at("ptx"), &sources(), &ptx).unwrap();

        text.map_or_else(|| fs::remove_file(at(file)), |text| fs::write(at(file), text)).unwrap();
        match (load(&at("ptx"), &sources()), culprit) {
            (Ok(loaded), None) => assert_eq!(loaded, ptx),
            (Err(change), Some(culprit)) => {
                assert!(change.replace('\\', "/").contains(culprit), "{change}")
            }
            (loaded, _) => panic!("{file}: {loaded:?}"),
        }
    }
}

#[test]
fn a_checkout_with_crlf_line_ends_is_unchanged() {
    let project = tempfile::tempdir().unwrap();
    let at = |name: &str| project.path().join(name);
    fs::create_dir_all(at("kernels/src")).unwrap();
    fs::write(at("kernels/src/lib.rs"), "mod a;\nmod b;\n").unwrap();
    fs::write(at("kernels/builds"), "# name, target\nadd sm_52\n").unwrap();
    let sources = || Sources::read_listed(&at("kernels")).unwrap();
    save(&at("ptx"), &sources(), &["one\ntwo\n".into()]).unwrap();
    for file in ["kernels/src/lib.rs", "kernels/builds", "ptx/add.ptx", "ptx/fingerprint"].map(at) {
        fs::write(&file, fs::read_to_string(&file).unwrap().replace('\n', "\r\n")).unwrap();
    }
    assert_eq!(load(&at("ptx"), &sources()).unwrap(), ["one\r\ntwo\r\n"]);
}
