//! The tiles: small trees, each with the instructions that do its work (Appel, figure 9.1).
//!
//! In a tree, `a`, `b` and `c` are any subtrees, whose values are in registers by then. `imm` is a constant of twelve
//! bits, `k` is any constant, `slot` is an address in the frame and `label` one that the linker fixes. In the code, `r`
//! gets the result, and `t` and `u` are temporaries. A tile costs as many instructions as the assembler makes of it.

mod code;
mod pattern;

use std::sync::LazyLock;

use do10_ir::machine::Bank;
use rustc_hash::FxHashMap;

pub use code::{Action, Immediate, Name, Template};
pub use pattern::{Match, Pattern};

use super::Operator;

/// `load` and `store` stand for `lw`, `fld` and their kin, as the type demands.
const INTEGERS: &[(&str, &str)] = &[
    ("0", ""),
    ("k", "li r, k"),
    ("slot", "addi r, sp, slot"),
    ("slot + imm", "addi r, sp, slot+imm"),
    ("label", "lla r, label"),
    ("label + imm", "lla r, label+imm"),
    ("mem[a]", "load r, 0(a)"),
    ("mem[a + imm]", "load r, imm(a)"),
    ("mem[(a + imm) + b]", "add t, a, b; load r, imm(t)"),
    ("mem[slot]", "load r, slot(sp)"),
    ("mem[slot + imm]", "load r, slot+imm(sp)"),
    ("mem[label]", "load r, label"),
    ("mem[label + imm]", "load r, label+imm"),
    ("mem[a] = c", "store c, 0(a)"),
    ("mem[a + imm] = c", "store c, imm(a)"),
    ("mem[(a + imm) + b] = c", "add t, a, b; store c, imm(t)"),
    ("mem[slot] = c", "store c, slot(sp)"),
    ("mem[slot + imm] = c", "store c, slot+imm(sp)"),
    ("mem[label] = c", "store c, label"),
    ("mem[label + imm] = c", "store c, label+imm"),
    ("a + b", "add r, a, b"),
    ("a + imm", "addi r, a, imm"),
    ("a - b", "sub r, a, b"),
    ("a * b", "mul r, a, b"),
    ("a * 2^n", "slli r, a, n"),
    ("a / b", "div r, a, b"),
    ("a % b", "rem r, a, b"),
    ("-(a)", "neg r, a"),
    ("abs(a)", "srai t, a, 63; xor u, a, t; sub r, u, t"),
    ("sign(a, b)", "xor t, a, b; srai t, t, 63; xor u, a, t; sub r, u, t"),
    // Only an array's bounds get here with these three.
    ("max(a, b)", "sub t, a, b; srai u, t, 63; and t, t, u; sub r, a, t"),
    ("min(a, b)", "sub t, a, b; srai u, t, 63; and t, t, u; add r, b, t"),
    ("modulo(a, b)", "rem t, a, b; add t, t, b; rem r, t, b"),
    ("a << b", "sll r, a, b"),
    ("a << imm", "slli r, a, imm"),
    ("a >> b", "sra r, a, b"),
    ("a >> imm", "srai r, a, imm"),
    ("iand(a, b)", "and r, a, b"),
    ("iand(a, imm)", "andi r, a, imm"),
    ("ior(a, b)", "or r, a, b"),
    ("ior(a, imm)", "ori r, a, imm"),
    ("ieor(a, b)", "xor r, a, b"),
    ("ieor(a, imm)", "xori r, a, imm"),
    ("a and b", "and r, a, b"),
    ("a or b", "or r, a, b"),
    ("not(a)", "seqz r, a"),
    ("a < b", "slt r, a, b"),
    ("a < imm", "slti r, a, imm"),
    ("a > b", "sgt r, a, b"),
    ("a <= b", "sgt t, a, b; seqz r, t"),
    ("a >= b", "slt t, a, b; seqz r, t"),
    ("a >= imm", "slti t, a, imm; seqz r, t"),
    ("a == b", "xor t, a, b; seqz r, t"),
    ("a == imm", "xori t, a, imm; seqz r, t"),
    ("a == 0", "seqz r, a"),
    ("a != b", "xor t, a, b; snez r, t"),
    ("a != imm", "xori t, a, imm; snez r, t"),
    ("a != 0", "snez r, a"),
    ("cvttoreal(a)", "fcvt.s.l r, a"),
    ("cvttodouble(a)", "fcvt.d.l r, a"),
    ("if a", "bnez a, L"),
    ("if not(a)", "beqz a, L"),
    ("if a == 0", "beqz a, L"),
    ("if a != 0", "bnez a, L"),
    ("if a < 0", "bltz a, L"),
    ("if a <= 0", "blez a, L"),
    ("if a > 0", "bgtz a, L"),
    ("if a >= 0", "bgez a, L"),
    ("if a == b", "beq a, b, L"),
    ("if a != b", "bne a, b, L"),
    ("if a < b", "blt a, b, L"),
    ("if a <= b", "ble a, b, L"),
    ("if a > b", "bgt a, b, L"),
    ("if a >= b", "bge a, b, L"),
    ("ifFalse a", "beqz a, L"),
    ("ifFalse not(a)", "bnez a, L"),
    ("ifFalse a == b", "bne a, b, L"),
    ("ifFalse a != b", "beq a, b, L"),
    ("ifFalse a < b", "bge a, b, L"),
    ("ifFalse a <= b", "bgt a, b, L"),
    ("ifFalse a > b", "ble a, b, L"),
    ("ifFalse a >= b", "blt a, b, L"),
];

/// `.f` is `.s` or `.d`, as the precision demands.
const REALS: &[(&str, &str)] = &[
    ("0.0", "fcvt.f.l r, zero"),
    ("real", "load r, real"),
    ("a + b", "fadd.f r, a, b"),
    ("a - b", "fsub.f r, a, b"),
    ("a * b", "fmul.f r, a, b"),
    ("a / b", "fdiv.f r, a, b"),
    ("-(a)", "fneg.f r, a"),
    ("abs(a)", "fabs.f r, a"),
    ("sqrt(a)", "fsqrt.f r, a"),
    ("min(a, b)", "fmin.f r, a, b"),
    ("max(a, b)", "fmax.f r, a, b"),
    ("sign(a, b)", "fsgnj.f r, a, b"),
    ("a < b", "flt.f r, a, b"),
    ("a <= b", "fle.f r, a, b"),
    ("a > b", "fgt.f r, a, b"),
    ("a >= b", "fge.f r, a, b"),
    ("a == b", "feq.f r, a, b"),
    ("a != b", "feq.f t, a, b; seqz r, t"),
    ("if a != b", "feq.f t, a, b; beqz t, L"),
    ("ifFalse a != b", "feq.f t, a, b; bnez t, L"),
    ("cvttoint(a)", "fcvt.l.f r, a, rtz"),
    ("floor(a)", "fcvt.l.f r, a, rdn"),
    ("ceiling(a)", "fcvt.l.f r, a, rup"),
    ("nint(a)", "fcvt.l.f r, a, rmm"),
    ("cvttoreal(a)", "fcvt.s.d r, a"),
    ("cvttodouble(a)", "fcvt.d.s r, a"),
    ("a ** b", "call pow powf"),
    ("a % b", "call fmod fmodf"),
    ("aint(a)", "call trunc truncf"),
    ("anint(a)", "call round roundf"),
    ("exp(a)", "call exp expf"),
    ("log(a)", "call log logf"),
    ("log10(a)", "call log10 log10f"),
    ("sin(a)", "call sin sinf"),
    ("cos(a)", "call cos cosf"),
    ("tan(a)", "call tan tanf"),
    ("asin(a)", "call asin asinf"),
    ("acos(a)", "call acos acosf"),
    ("atan(a)", "call atan atanf"),
    ("atan2(a, b)", "call atan2 atan2f"),
    ("hypot(a, b)", "call hypot hypotf"),
    ("asinh(a)", "call asinh asinhf"),
    ("acosh(a)", "call acosh acoshf"),
    ("atanh(a)", "call atanh atanhf"),
    ("erf(a)", "call erf erff"),
    ("erfc(a)", "call erfc erfcf"),
    ("nextafter(a, b)", "call nextafter nextafterf"),
    ("scalb(a, b)", "call scalb scalbf"),
    ("logb(a)", "call logb logbf"),
    ("j0(a)", "call j0 j0f"),
    ("j1(a)", "call j1 j1f"),
    ("y0(a)", "call y0 y0f"),
    ("y1(a)", "call y1 y1f"),
    ("tgamma(a)", "call tgamma tgammaf"),
    ("lgamma(a)", "call lgamma lgammaf"),
    ("sinh(a)", "call sinh sinhf"),
    ("cosh(a)", "call cosh coshf"),
    ("tanh(a)", "call tanh tanhf"),
];

#[derive(Debug)]
pub struct Tile {
    /// As the table has them.
    pub tree: &'static str,
    pub text: &'static str,
    pub pattern: Pattern,
    pub code: Vec<Template>,
    /// What it costs, where it has no code to count.
    pub price: u32,
}

/// Tiles, by the operator at their root.
pub struct Tiles(FxHashMap<Operator, Vec<Tile>>);

pub static TILES: LazyLock<Tiles> = LazyLock::new(|| Tiles::new(INTEGERS, REALS));

impl Tiles {
    pub fn new(integers: &[(&'static str, &'static str)], reals: &[(&'static str, &'static str)]) -> Tiles {
        let mut tiles = FxHashMap::<Operator, Vec<Tile>>::default();
        for (rows, bank) in [(integers, Bank::Integer), (reals, Bank::Float)] {
            for &(tree, text) in rows {
                let (pattern, code) = (Pattern::read(tree, bank), code::read(text));
                tiles.entry(pattern.root()).or_default().push(Tile { tree, text, pattern, code, price: 0 });
            }
        }
        Tiles(tiles)
    }

    /// Those of a machine that exists only on paper, each as its name, its tree and its cost.
    pub fn priced(rows: &[(&'static str, &'static str, u32)]) -> Tiles {
        let mut tiles = FxHashMap::<Operator, Vec<Tile>>::default();
        for &(text, tree, price) in rows {
            let pattern = Pattern::read(tree, Bank::Integer);
            tiles.entry(pattern.root()).or_default().push(Tile { tree, text, pattern, code: Vec::new(), price });
        }
        Tiles(tiles)
    }

    pub fn rooted_at(&self, operator: Operator) -> &[Tile] {
        self.0.get(&operator).map_or(&[], Vec::as_slice)
    }
}
