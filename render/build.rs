//! Takes the widths out of the prose fonts, so that a build which draws no glyphs need not carry the fonts.

use std::path::Path;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=assets/fonts");
    let tables = ["Regular", "Bold"].map(|weight| {
        let file = fs::read(format!("assets/fonts/Arimo-{weight}.ttf")).expect("the fonts come with the crate");
        let face = ttf_parser::Face::parse(&file, 0).expect("the fonts are valid");
        let ems = |c| Some(f32::from(face.glyph_hor_advance(face.glyph_index(c)?)?) / f32::from(face.units_per_em()));
        let widths: Vec<(char, f32)> = (' '..='\u{ffff}').filter_map(|c| Some((c, ems(c)?))).collect();
        format!("&{widths:?}")
    });
    let out = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&out).join("widths.rs"), format!("[{}]", tables.join(", "))).expect("OUT_DIR can be written");
}
