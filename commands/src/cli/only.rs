//! `--only`, which chooses rows for `bench` and `compare`.

use super::common::{Choice, Common};
use crate::bench::Selection;
use clap::Args;
use vecadd_arrays::measure::Contender;

/// Named, since clap gives a `Vec` of a `Vec` another meaning.
type Group = Vec<Contender>;

#[derive(Args)]
pub struct Only {
    /// Choose rows of bench: kernels, transfers, cpu, or a contender such as tuned
    #[arg(long, value_name = "ROWS,...", value_delimiter = ',', value_parser = contenders)]
    only: Vec<Group>,
}

impl Only {
    pub fn selection(&self, common: &Common) -> Selection {
        let contenders = Contender::all().filter(|it| self.only.concat().contains(it)).collect();
        let is_cpu_only = common.device == Some(Choice::Cpu);
        Selection { contenders, is_cpu_only, ..Selection::default() }
    }
}

fn contenders(text: &str) -> Result<Group, String> {
    let named = Some(Contender::named(&text.trim().to_ascii_lowercase()));
    named.filter(|named| !named.is_empty()).ok_or_else(|| {
        let ids = Vec::from_iter(Contender::all().map(Contender::id));
        format!("give kernels, transfers, cpu, or any of {}", ids.join(", "))
    })
}
