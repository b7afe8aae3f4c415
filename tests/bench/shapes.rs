//! Fortran of a given number of statements, in shapes that stress different parts of an optimiser.

use fastrand::Rng;

pub type Shape = fn(usize, &mut Rng) -> String;

pub const SHAPES: [(&str, Shape); 14] = [
    ("loops in one routine", |size, rng| routine("big", &loops(size, rng))),
    ("small routines", |size, rng| repeat(size / 43, |n| routine(&format!("s{n}"), &loops(40, rng)))),
    ("one huge block", block),
    ("deep nests", nests),
    ("one nest of GO TO loops", bottom_tested),
    ("many variables live", live),
    ("many exits to one label", exits),
    ("a GO TO mesh", |size, rng| mesh(size, rng, |_| size / 3)),
    ("a mesh that only jumps back", |size, rng| mesh(size, rng, |here| here)),
    ("many jumps back to one label", restarts),
    ("one wide SELECT CASE", cases),
    ("a ladder of IFs", ladder),
    ("a long call chain", chain),
    ("calls among many COMMON variables", shared),
];

fn repeat(times: usize, piece: impl FnMut(usize) -> String) -> String {
    (0..times).map(piece).collect()
}

fn routine(name: &str, body: &str) -> String {
    format!("subroutine {name}(p, q, w, n, m, x, total)\ninteger p(*), q(*), total\nreal w(n, *)\n{body}end\n")
}

fn loops(size: usize, rng: &mut Rng) -> String {
    repeat(size / 10, |_| {
        let [a, b, c] = [(); 3].map(|()| rng.u32(2..90));
        format!(
            "do j = 1, n - 1\nl = j*{} + m*{a}\ny = x*x - {b}.5\nw(j, m) = w(j + 1, m)*y + p(l)\n\
             if (q(j) < {c}) then\ntotal = total + p(j)*(n - m)\nelse\nq(l) = p(j) + total/{a}\nend if\nend do\n",
            a % 5 + 1
        )
    })
}

fn block(size: usize, rng: &mut Rng) -> String {
    let statement = |n: usize| match n % 4 {
        0 => format!("q({}) = k{}\n", rng.u32(1..99), rng.u32(..50)),
        _ => format!("k{} = p({}) + k{}*{} - m\n", n % 50, rng.u32(1..99), rng.u32(..50), rng.u32(2..9)),
    };
    routine("big", &(repeat(50, |n| format!("k{n} = m\n")) + &repeat(size - 50, statement)))
}

/// Both the depth and the number of nests grow.
fn nests(size: usize, _: &mut Rng) -> String {
    let depth = size.isqrt().min(96);
    let opening = repeat(depth, |n| format!("do i{n} = 1, n\ntotal = total + p(i{n})*m\nk{n} = m*{n} + 1\n"));
    let closing = repeat(depth, |n| format!("q(i{0}) = k{0}\nend do\n", depth - 1 - n));
    routine("big", &(opening + &closing).repeat((size as f64 / (5 * depth) as f64).round() as usize))
}

/// Dominance frontiers are as large here as they can be.
fn bottom_tested(size: usize, _: &mut Rng) -> String {
    let depth = size / 4;
    let opening = repeat(depth, |n| format!("{} k = k + 1\nq(k) = m*{n}\n", n + 1));
    let closing = repeat(depth, |n| format!("total = total + k\nif (p(k) > {n}) go to {}\n", depth - n));
    routine("big", &format!("k = 0\n{opening}{closing}"))
}

fn live(size: usize, rng: &mut Rng) -> String {
    let count = size / 4;
    let load = repeat(count, |n| format!("k{n} = p({})\n", n + 1));
    let trip = repeat(count, |n| {
        let [a, b] = [(); 2].map(|()| rng.usize(..count));
        format!("if (k{n} > m) k{n} = k{n} + k{a}\nk{b} = k{b} - i\n")
    });
    let store = repeat(count, |n| format!("q({}) = k{n}\n", n + 1));
    routine("big", &format!("{load}do i = 1, n\n{trip}end do\n{store}"))
}

fn exits(size: usize, _: &mut Rng) -> String {
    let trip = repeat(size / 2, |n| format!("k = k + p(i + {})\nif (k > m*{n}) go to 99\n", n % 9));
    routine("big", &format!("k = 0\ndo i = 1, n\n{trip}end do\n99 total = k\n"))
}

/// `furthest` gives the last label that each may jump to.
fn mesh(size: usize, rng: &mut Rng, furthest: impl Fn(usize) -> usize) -> String {
    let labels = size / 3;
    let node = |n: usize| {
        let (own, [a, b]) = (n % 20, [(); 2].map(|()| rng.u32(..20)));
        let (factor, target) = (rng.u32(2..30), rng.usize(1..=furthest(n + 1)));
        format!("{} k{own} = k{a} + m*{factor}\nq(k{own}) = total\nif (k{b} > n) go to {target}\n", n + 1)
    };
    routine("big", &(repeat(20, |n| format!("k{n} = m\n")) + &repeat(labels, node)))
}

fn restarts(size: usize, rng: &mut Rng) -> String {
    let check = |n: usize| format!("k = k + p({})*m\nif (k < {}) go to 1\n", n + 1, rng.u32(2..900));
    routine("big", &format!("k = 0\n1 n = n + 1\n{}total = k\n", repeat(size / 2, check)))
}

fn cases(size: usize, rng: &mut Rng) -> String {
    let arm = |n: usize| format!("case ({n})\nk = p(i)*{} + m\nq(k) = total + n\n", rng.u32(2..90));
    let choice = format!("select case (p(i))\n{}end select\n", repeat(size / 3, arm));
    routine("big", &format!("k = 0\ndo i = 1, n\n{choice}total = total + k\nend do\n"))
}

fn ladder(size: usize, rng: &mut Rng) -> String {
    let rung = |n: usize| {
        let [a, b] = [(); 2].map(|()| rng.u32(2..300));
        format!("if (p({}) > m) then\nk = m*{a} + n\nelse\nk = k + m*{b}\nend if\n", n + 1)
    };
    routine("big", &format!("k = 0\n{}total = k\n", repeat(size / 5, rung)))
}

fn chain(size: usize, _: &mut Rng) -> String {
    let count = size / 5;
    let link = |n: usize| format!("subroutine s{n}(k, m)\nj = m + {n}\nk = k + j\ncall s{}(k, j)\nend\n", n + 1);
    let last = format!("subroutine s{count}(k, m)\nprint *, m\nend\n");
    format!("read *, k\ncall s0(k, k + 2)\nprint *, k\nend\n{}{last}", repeat(count, link))
}

/// Each call may change each variable, and both grow.
fn shared(size: usize, rng: &mut Rng) -> String {
    let count = size / 10;
    let trip = |n: usize| {
        let [a, b] = [(); 2].map(|()| rng.usize(..count));
        format!("k{} = k{a} + m\nif (k{b} > 0) m = m + 1\ncall elsewhere(m)\n", n % count)
    };
    routine("big", &(repeat(count, |n| format!("common k{n}\n")) + &repeat(3 * count, trip)))
}
