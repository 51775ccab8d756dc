//! Lists the files under `rules/` so that the program can compile them in.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    for target in ["apk", "mail"] {
        let mut names = Vec::new();
        for entry in fs::read_dir(Path::new("rules").join(target))? {
            names.push(entry?.file_name().to_string_lossy().into_owned());
        }
        names.retain(|name| name.ends_with(".toml"));
        names.sort();
        let entries = names.iter().map(|name| {
            let path = format!("rules/{target}/{name}");
            format!(
                r#"({path:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {path:?})))"#
            )
        });
        let list = entries.collect::<Vec<_>>().join(", ");
        fs::write(out.join(format!("{target}_rules.rs")), format!("&[{list}]"))?;
    }
    Ok(())
}
