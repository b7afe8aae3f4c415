//! Shapes of program that are drawn at random, and can be written at any size.
//!
//! A recipe has a few phases, each a few motifs that are repeated. In a motif, `$a`, `$b` and `$c` are numbers that
//! follow a rule from one repetition to the next, `$n` counts them, and `$l` is the label of repetition `$c`.

use std::fmt;

use fastrand::Rng;

#[derive(Clone)]
pub struct Recipe {
    pub language: Language,
    unit: Unit,
    storage: Storage,
    /// How many loops are around it all.
    depth: usize,
    phases: Vec<Vec<Motif>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Fortran,
    Tac,
    Bril,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Unit {
    Subroutine,
    Fragment,
}

/// Where Fortran's scalars live.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Storage {
    Local,
    Common,
    Saved,
    Arguments,
    Equivalenced,
}

#[derive(Clone, Copy)]
struct Motif {
    text: &'static str,
    rules: [Rule; 3],
}

#[derive(Clone, Copy, Debug)]
enum Rule {
    First,
    Own,
    Next,
    Mirrored,
    Few,
    Earlier,
    Any,
}

const FORTRAN: &[&str] = &[
    "k$a = k$b + k$c",
    "k$a = k$b",
    "k$a = $n",
    "k$a = k$b*$n + m*n",
    "k$a = p(k$b)",
    "k$a = p(i + $n)",
    "p(k$a) = k$b",
    "p(i + $n) = k$a + 1",
    "q$a(i) = q$b(k$c)",
    "m = m + k$a",
    "if (k$a > m) k$b = k$c + 1",
    "if (p($n) > 0) then\nk$a = k$b\nelse\nk$b = k$c*m\nend if",
    "if (k$a > m) go to $l",
    "if (k$a > m) stop",
    "call outside(k$a)",
    "call outside$a(m)",
    "call own(k$a, k$b)",
    "call own$a(k$b, $n)",
    "print *, k$a",
    "read *, k$a",
    "do j = 1, n\nk$a = k$a + p(j)*k$b\nend do",
    "do j = 1, 4\np(j + k$a) = k$b\nend do",
    "do while (k$a < n)\nk$a = k$a + k$b\nend do",
    "do j = 1, n\ndo l = 1, n\nw(j, l) = w(l, j) + k$a\nend do\nend do",
];

const TAC: &[&str] = &[
    "k$a = k$b + k$c",
    "k$a = k$b",
    "k$a = $n",
    "k$a = i * $n",
    "k$a = v[k$b]",
    "v[k$a] = k$b",
    "v$a[i] = k$b",
    "if k$a > m goto L$l",
    "if k$a > m goto S$n\nk$b = k$c + 1\nS$n: m = m + 1",
    "p = &k$a",
    "p$a = &k$b",
    "p$a = &k$c\np$b = p$a",
    "p = &k$c\n*p = k$a",
    "p$b = &k$c\nk$a = *p$b",
    "k$a = call outside(k$b)",
    "print k$a",
    "k$a = input",
];

const BRIL: &[&str] = &[
    "k$a: int = add k$b k$c;",
    "k$a: int = sub k$b k$c;",
    "k$a: int = id k$b;",
    "k$a: int = const $n;",
    "t: int = const $n;\nk$a: int = mul i t;",
    "q: ptr<int> = ptradd p k$b;\nk$a: int = load q;",
    "q: ptr<int> = ptradd p k$b;\nstore q k$a;",
    "c$n: ptr<int> = alloc one;\nstore c$n k$a;\nk$b: int = load c$n;\nfree c$n;",
    "c: bool = lt k$a m;\nbr c .L$l .S$n;\n.S$n:",
    "c: bool = lt k$a m;\nbr c .T$n .S$n;\n.T$n:\nk$b: int = add k$c one;\n.S$n:",
    ".W$n:\nk$a: int = add k$a one;\nc: bool = lt k$a m;\nbr c .W$n .S$n;\n.S$n:",
    "k$a: int = call @own k$b;",
    "print k$a;",
];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

impl Recipe {
    pub fn random(rng: &mut Rng) -> Recipe {
        use Storage::{Arguments, Common, Equivalenced, Local, Saved};
        let language = pick(rng, &[Language::Fortran, Language::Fortran, Language::Tac, Language::Bril]);
        let storage = pick(rng, &[Local, Local, Local, Common, Saved, Arguments, Equivalenced]);
        let unit = if storage == Local && rng.bool() { Unit::Fragment } else { Unit::Subroutine };
        let phase = |_| (0..rng.usize(1..=3)).map(|_| Motif::random(language, rng)).collect();
        let phases: Vec<_> = (0..3).map(phase).collect();
        Recipe { language, unit, storage, phases: phases[..rng.usize(1..=3)].to_vec(), depth: pick(rng, &[0, 1, 1, 3]) }
    }

    /// The same but for one motif.
    pub fn mutated(&self, rng: &mut Rng) -> Recipe {
        let mut recipe = self.clone();
        let phase = &mut recipe.phases[rng.usize(..self.phases.len())];
        let nth = rng.usize(..phase.len());
        phase[nth] = Motif::random(self.language, rng);
        recipe
    }

    pub fn ending(&self) -> &'static str {
        ["f90", "tac", "bril"][self.language as usize]
    }

    /// A program of about this many lines, not counting declarations.
    pub fn write(&self, lines: usize) -> String {
        let motifs = self.phases.iter().flatten();
        let times = lines / motifs.map(|motif| motif.text.lines().count()).sum::<usize>();
        let (mut body, mut rng) = (String::new(), Rng::with_seed(0));
        let mut written = 0;
        for (nth, phase) in self.phases.iter().enumerate() {
            let label = |repetition: usize| nth * (times + 1) + repetition + 1;
            for repetition in 0..=times {
                if phase.iter().any(|motif| motif.text.contains("$l")) {
                    body += &self.label(label(repetition));
                }
                for motif in phase.iter().filter(|_| repetition < times) {
                    let [a, b, c] = motif.rules.map(|rule| rule.number(repetition, times, &mut rng));
                    written += 1;
                    let numbers = [("$a", a), ("$b", b), ("$c", c), ("$n", written), ("$l", label(c))];
                    let filled = |text: String, (name, n): (&str, usize)| text.replace(name, &n.to_string());
                    body += &(numbers.into_iter().fold(motif.text.to_owned(), filled) + "\n");
                }
            }
        }
        match self.language {
            Language::Fortran => self.fortran(&body, times),
            Language::Tac => self.tac(body),
            Language::Bril => self.bril(body, times),
        }
    }

    fn label(&self, number: usize) -> String {
        match self.language {
            Language::Fortran => format!("{number} continue\n"),
            Language::Tac => format!("L{number}: m = m + 1\n"),
            Language::Bril => format!(".L{number}:\n"),
        }
    }

    fn fortran(&self, body: &str, last: usize) -> String {
        let each = |line: &dyn Fn(usize) -> String| (0..=last).map(line).collect::<String>();
        let if_used = |name: &str, line: &dyn Fn(usize) -> String| {
            each(&|n| if body.contains(name) { line(n) } else { String::new() })
        };
        let arguments =
            each(&|n| if self.storage == Storage::Arguments { format!(", &\nk{n}") } else { String::new() });
        let head = match self.unit {
            Unit::Subroutine => format!("subroutine big(p, w, n, m{arguments})\ninteger p(*), w(n, *)\n"),
            Unit::Fragment => "integer p(99999), w(99, 99)\n".into(),
        };
        let scalars = each(&|n| match self.storage {
            Storage::Local | Storage::Arguments => String::new(),
            Storage::Common => format!("common k{n}\n"),
            Storage::Saved => format!("save k{n}\n"),
            Storage::Equivalenced => format!("equivalence (k{n}, all({}))\n", n + 1),
        });
        let arrays = if_used("(i) = q", &|n| format!("integer q{n}(99)\n"));
        let opening: String = ["i", "i2", "i3"][..self.depth].iter().map(|i| format!("do {i} = 1, n\n")).collect();
        let closing = "end do\n".repeat(self.depth);
        let callee = |name: String| format!("subroutine own{name}(j, k)\nif (j > k) j = j + k\nend\n");
        let callees = callee(String::new()) + &if_used("call own0", &|n| callee(n.to_string()));
        format!(
            "{head}integer all({})\n{arrays}{scalars}{opening}{body}{closing}m = m + k{last}\nend\n{callees}",
            last + 1
        )
    }

    fn tac(&self, body: String) -> String {
        let around = |body, i| format!("{i} = 0\nTop{i}: m = m + 1\n{body}{i} = {i} + 1\nif {i} < n goto Top{i}\n");
        ["i", "i2", "i3"][..self.depth].iter().fold(body, around)
    }

    fn bril(&self, body: String, last: usize) -> String {
        let around = |body, i| {
            format!(
                "{i}: int = const 0;\n.top{i}:\n{body}{i}: int = add {i} one;\nc: bool = lt {i} m;\n\
                 br c .top{i} .end{i};\n.end{i}:\n"
            )
        };
        let body = ["i", "i2", "i3"][..self.depth].iter().fold(body, around);
        let starts: String = (0..=last).map(|n| format!("k{n}: int = id m;\n")).collect();
        format!(
            "@main(m: int) {{\none: int = const 1;\ni: int = id m;\np: ptr<int> = alloc m;\n{starts}{body}\
             print k{last};\nfree p;\n}}\n@own(k: int): int {{\nk: int = add k k;\nret k;\n}}\n"
        )
    }
}

impl Motif {
    fn random(language: Language, rng: &mut Rng) -> Motif {
        use Rule::{Any, Earlier, Few, First, Mirrored, Next, Own};
        let rules = [(); 3].map(|()| pick(rng, &[First, Own, Own, Own, Next, Next, Mirrored, Few, Earlier, Any]));
        Motif { text: pick(rng, [FORTRAN, TAC, BRIL][language as usize]), rules }
    }
}

impl Rule {
    fn number(self, repetition: usize, last: usize, rng: &mut Rng) -> usize {
        match self {
            Rule::First => 0,
            Rule::Own => repetition,
            Rule::Next => repetition + 1,
            Rule::Mirrored => last - repetition,
            Rule::Few => repetition % 20,
            Rule::Earlier => rng.usize(..=repetition),
            Rule::Any => rng.usize(..=last),
        }
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let spelt = |Motif { text, rules: [a, b, c] }: &Motif| {
            let names = [("$a", a), ("$b", b), ("$c", c), ("$l", c)];
            names.iter().fold(text.replace('\n', "; "), |text, (name, rule)| text.replace(name, &format!("<{rule:?}>")))
        };
        let phase = |motifs: &Vec<Motif>| format!("[{}]", motifs.iter().map(spelt).collect::<Vec<_>>().join("; "));
        if self.language == Language::Fortran {
            write!(f, "{:?}, {:?}, ", self.unit, self.storage)?;
        }
        write!(f, "in {} loops: {}", self.depth, self.phases.iter().map(phase).collect::<Vec<_>>().join(" then "))
    }
}
