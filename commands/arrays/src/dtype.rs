//! The names of the element types, in flags and in stored files.

use vecadd_host::element::Dtype;

/// A type by its Rust name or its NumPy name.
pub fn parse(text: &str) -> Result<Dtype, String> {
    let name = text
        .trim()
        .to_ascii_lowercase()
        .replace("float", "f")
        .replace("uint", "u")
        .replace("int", "i");
    let found = Dtype::ALL.into_iter().find(|dtype| dtype.name() == name);
    found.ok_or_else(|| format!("the types are {}", Dtype::ALL.map(Dtype::name).join(", ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_have_their_numpy_names_too() {
        assert_eq!(
            ["bfloat16", "UINT8", "f64"].map(parse),
            [Dtype::Bf16, Dtype::U8, Dtype::F64].map(Ok)
        );
        assert!(parse("float").is_err());
    }
}
