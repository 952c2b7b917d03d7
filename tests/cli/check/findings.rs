//! Reads findings out of reports.

use crate::machine::Machine;
use serde_json::{Value, json};

/// The kind, the status and the action of each warning and failure of a GPU, or of the machine.
pub fn alarms(owner: &Value) -> Value {
    let all = owner["findings"].as_array().unwrap().iter();
    let alarms = all.filter(|finding| finding["status"] == "warn" || finding["status"] == "fail");
    alarms.map(|finding| json!([finding["kind"], finding["status"], finding["action"]])).collect()
}

#[track_caller]
pub fn finding<'a>(owner: &'a Value, kind: &str) -> &'a Value {
    owner["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["kind"] == kind)
        .expect(kind)
}

/// A machine whose one GPU refuses to open, with exit code 3. NVML is still asked, and the check takes no time.
pub fn busy_machine(nvml: Value) -> Machine {
    Machine::new(json!({ "fail": [{ "call": "cuDevicePrimaryCtxRetain", "code": 46 }] }))
        .with_nvml(nvml)
}

/// The JUnit file's totals of tests, failures and errors.
pub fn junit_totals(machine: &Machine) -> [usize; 3] {
    let text = machine.read("out.xml");
    let document = roxmltree::Document::parse(&text).unwrap();
    ["tests", "failures", "errors"]
        .map(|name| document.root_element().attribute(name).unwrap().parse().unwrap())
}

/// The lines of `out.prom`, without the label that names it.
pub fn metrics(machine: &Machine) -> String {
    let label = format!("file={:?}", machine.path("out.prom"));
    machine.read("out.prom").replace(&format!("{{{label}}}"), "").replace(&format!("{label},"), "")
}
