//! Random nests, imperfect and triangular, in a program that runs them at sizes that include none and ragged ones.

use do10_passes::{Options, PASSES};
use fastrand::Rng;

const INDICES: [&str; 3] = ["i", "j", "k"];

pub struct Writer {
    rng: Rng,
    pub lines: Vec<String>,
    /// Most of its subscripts are plain, so that most transformations are right.
    is_tame: bool,
    /// It has IFs, and subscripts and bounds that are not affine.
    is_irregular: bool,
}

impl Writer {
    pub fn new(seed: u64, is_irregular: bool) -> Writer {
        Writer { rng: Rng::with_seed(seed), lines: Vec::new(), is_tame: !seed.is_multiple_of(3), is_irregular }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn subscript(&mut self, depth: usize, usual: usize) -> String {
        let (index, other) = (self.pick(&INDICES[..depth]), self.pick(&INDICES[..depth]));
        let own = INDICES[usual % depth];
        match self.rng.u8(..if self.is_tame { 40 } else { 12 }) {
            0 => format!("{index} + {other}"),
            1 => format!("2*{index} - {}", self.rng.u8(..3)),
            2 => format!("n - {index}"),
            3 => self.rng.u8(1..4).to_string(),
            4 if self.is_irregular => format!("list({index})"),
            5 | 6 => format!("{own} - {}", self.rng.u8(1..3)),
            7 => format!("{own} + 1"),
            8 => index.into(),
            _ => own.into(),
        }
    }

    fn element(&mut self, depth: usize) -> String {
        let (name, first) = (self.pick(&["a", "b", "c", "a", "b", "x", "y"]), self.pick(&[0, 0, 1, 2]));
        match name {
            "x" | "y" => format!("{name}({})", self.subscript(depth, first)),
            _ => format!("{name}({}, {})", self.subscript(depth, first), self.subscript(depth, first + 1)),
        }
    }

    fn statement(&mut self, depth: usize) {
        let [target, one, other] = [(); 3].map(|()| self.element(depth));
        let (scalar, index) = (self.pick(&["s", "t"]), self.pick(&INDICES[..depth]));
        let lines = match self.rng.u8(..12) {
            0 | 1 => vec![format!("{scalar} = {one}"), format!("{target} = {scalar}/2 + {other}/4")],
            2 => vec![format!("{scalar} = {scalar}/2 + {one}/2")],
            3 if self.is_irregular => vec![format!("if ({one} > 0.5d0) {target} = {other}/2")],
            4 if self.is_irregular => {
                vec![
                    format!("if ({index} > 2) then"),
                    format!("{scalar} = {one}"),
                    "else".into(),
                    format!("{scalar} = 1"),
                    "end if".into(),
                    format!("{target} = {scalar}"),
                ]
            }
            5..=7 => vec![format!("{target} = {target}/2 + {one}*{other}/4")],
            8 => vec![format!("{target} = {one}/2 + 1d0/(20 - {index})")],
            _ => vec![format!("{target} = {one}/2 + {other}/4")],
        };
        self.lines.extend(lines);
    }

    pub fn nest(&mut self, depth: usize) {
        let outer = INDICES[depth.saturating_sub(self.rng.usize(1..3))];
        let bounds = match self.rng.u8(..if self.is_tame { 24 } else { 12 }) {
            0 => "n, 1, -1".into(),
            1 => "1, n, 2".into(),
            2 => self.pick(&["2, n - 1", "n, 2, -2", "1, 5", "0, n, 3"]).into(),
            3 if depth > 0 => format!("1, {outer}"),
            4 if depth > 0 => format!("{outer} + 1, n"),
            5 if depth > 0 => format!("{outer}, 1, -1"),
            6 if depth > 0 => format!("max(1, {outer} - 2), min(n, {outer} + 1)"),
            7 if depth > 0 && self.is_irregular => format!("1, list({outer})"),
            8 if self.is_irregular => "1, n, m".into(),
            _ => "1, n".into(),
        };
        self.lines.push(format!("do {} = {bounds}", INDICES[depth]));
        let is_reduction = depth < 2 && self.rng.u8(..8) == 0;
        if is_reduction {
            let (term, target) = (self.element(depth + 2), self.element(depth + 1));
            let inner = format!("do {} = 1, n", INDICES[depth + 1]);
            self.lines.extend([
                "s = 0".into(),
                inner,
                format!("s = s/2 + {term}/2"),
                "end do".into(),
                format!("{target} = s"),
            ]);
        }
        for _ in 0..self.pick(&[1, 1, 1, 2, 2, 3]) - usize::from(is_reduction) {
            if self.rng.u8(..10) < [7, 4, 0][depth] { self.nest(depth + 1) } else { self.statement(depth + 1) }
        }
        self.lines.push("end do".into());
    }
}

pub const DECLARATIONS: &str = "double precision a(-14:24, -14:24), b(-14:24, -14:24), c(-14:24, -14:24), x(-14:24), y(-14:24), s, t\ninteger list(-14:24)";

pub fn program(seed: u64) -> String {
    let mut writer = Writer::new(seed, true);
    (0..writer.rng.u8(1..3)).for_each(|_| writer.nest(0));
    let shown = writer.pick(&["", "", ", s", ", i, j, k", ", j, t"]);
    let nests = writer.lines.join("\n");
    format!(
        "call try(0, 1); call try(1, 2); call try(2, -1); call try(5, 1); call try(9, 2)\nend\n\
         subroutine try(n, m)\n{DECLARATIONS}\n\
         a = reshape([(mod(i*7, 23)/23d0, i = 1, 39*39)], [39, 39]); b = 1 - transpose(a); c = a*b\n\
         x = a(:, 1); y = b(:, 2); list = [(mod(i*i, 7), i = 1, 39)]; s = 0.25; t = 0.75; i = 77; j = 88; k = 99\n\
         {nests}\n\
         print *, mix(a, 39*39), mix(b, 39*39), mix(c, 39*39), mix(x, 39), mix(y, 39){shown}\nend\n\
         function mix(v, n)\ndouble precision v(n)\nmix = 0\ndo i = 1, n\n\
         mix = mod(mix*31 + int(mod(fraction(v(i))*2d0**53, 1000003d0)), 1000003)\nend do\nend\n"
    )
}

/// Each pass by itself now and then, `nests`, and some lists.
pub fn pipelines(seed: u64) -> Vec<String> {
    let (mut rng, passes) = (Rng::with_seed(seed), Vec::from_iter(PASSES.iter().filter(|pass| pass.is_for_nests())));
    let mut list = |length: usize| {
        let chosen = (0..length).map(|_| {
            let pass = passes[rng.usize(..passes.len())];
            let option = if let Options::Number { least, .. } = pass.options {
                format!(":{}", least + rng.usize(..2))
            } else {
                String::new()
            };
            format!("{}{option}{}", pass.name, ["", "", "", "@j", "@k"][rng.usize(..5)])
        });
        chosen.collect::<Vec<_>>().join(",")
    };
    vec![list(2), list(1), list(1), list(3), list(4), "nests".into()]
}
