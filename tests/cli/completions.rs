//! The scripts for the shells.

use crate::command::{finish, vecadd};
use std::process::Command;

#[test]
#[cfg_attr(windows, ignore = "it needs bash")]
fn bash_completes_commands_and_flags() {
    let script = finish(&mut vecadd("completions bash")).exits(0).stdout;
    for (words, expected) in [("be", "bench"), ("check --min", "--min-bandwidth --min-link")] {
        let press_tab = format!(
            r#"{script}
            COMP_WORDS=(vecadd {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _vecadd vecadd "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
        );
        assert_eq!(finish(Command::new("bash").args(["-c", &press_tab])).stdout.trim(), expected);
    }
}

#[test]
fn other_shells_get_a_script_and_an_unknown_one_exits_2() {
    for shell in ["zsh", "fish"] {
        finish(&mut vecadd(&format!("completions {shell}"))).exits(0).says("min-bandwidth");
    }
    finish(&mut vecadd("completions dos")).exits(2).says("bash");
    finish(&mut vecadd("completions bash --json")).exits(2).json();
}
