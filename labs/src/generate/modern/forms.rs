//! The grammar of expressions. A form is Fortran with holes in braces, and `expression` fills them.
//!
//! | Hole | Is filled with |
//! |---|---|
//! | `{+\|-}` | One of the choices |
//! | `{a}`, `{b}` | An extent of the result |
//! | `{p}`, `{q}`, `{u}` | Some other extent, the same throughout the form; `u` is not zero |
//! | `{j}`, `{k}` | The counter of an implied DO |
//! | `{I}`, `{R}`, `{L}`, `{C}` | An integer, a real, a logical or a text |
//! | `{T}`, `{N}` | A value of the result's type, or of some one numeric type |
//! | `{Iap}`, `{T2}` | An array with those extents |
//! | `{I*}`, `{I?}` | A value of the result's shape; with `?` it may be a scalar |
//! | `{I#}`, `{I~}` | An array of some one shape; a vector whose length only the run knows |

use Size::{Added, Kept, Large};

/// How great a numeric result can be.
#[derive(Clone, Copy)]
pub(crate) enum Size {
    /// No greater than its greatest operand, or than a variable.
    Kept,
    /// No greater than one more than its operands together.
    Added,
    /// Still exact, but it must be reduced before anything more is done with it.
    Large,
}

/// The types that it can have, by their letters; its size; and its text.
pub(super) type Form = (&'static str, Size, &'static str);

pub(crate) const OF_ANY_RANK: &[Form] = &[
    ("IR", Added, "{T*} {+|-} {T?}"),
    ("IR", Added, "{T?} {+|-} {T*}"),
    ("IR", Added, "{T*} {+|-} {I*}"),
    ("IR", Large, "{T?} * {T*}"),
    ("IR", Large, "{T*} ** 2"),
    ("IR", Kept, "{-|abs|}({T*})"),
    ("IR", Kept, "{max|min}({T?}, {T*})"),
    ("IRL", Kept, "merge({T*}, {T*}, {L?})"),
    ("IRL", Kept, "merge({T?}, {T?}, {L*})"),
    ("I", Kept, "{I*} / (1 + abs({I?}))"),
    ("I", Kept, "{mod|modulo}({I*}, {3|7|-5})"),
    ("I", Kept, "sign({I*}, {I?})"),
    ("I", Kept, "{int|nint|floor}({R*})"),
    ("I", Added, "{iand|ior|ieor|dim}({I*}, {I?})"),
    ("I", Large, "{ishft|ibset|ibclr|shifta}(abs({I*}), modulo({I?}, 5))"),
    ("I", Kept, "{popcnt|leadz|trailz}({I*})"),
    ("I", Large, "{index|scan|verify}({C*}, {C?}{||, back=.true.})"),
    ("I", Large, "len_trim({C*})"),
    ("R", Kept, "real({I*}, wp)"),
    ("L", Kept, "{N*} {<|<=|/=|>} {N?}"),
    ("L", Kept, "{N?} {==|>=|>} {N*}"),
    ("L", Kept, "{C*} {<|==|/=|>=} {C?}"),
    ("L", Kept, "{L*} {.and.|.or.|.eqv.|.neqv.} {L?}"),
    ("L", Kept, ".not. {L*}"),
    ("L", Kept, "btest({I*}, {0|1|2})"),
    ("C", Kept, "{C*} // {C?}"),
    ("C", Kept, "{adjustl|adjustr}({C*})"),
    ("C", Kept, "achar(97 + modulo({I*}, 26))"),
];

pub(crate) const SCALARS: &[Form] = &[
    ("IR", Large, "sum({T#})"),
    ("IR", Large, "sum({T#}, mask={L#})"),
    ("IR", Large, "sum({T~})"),
    ("IR", Large, "product({T2})"),
    ("IR", Large, "dot_product({Tp}, {Tp})"),
    ("IR", Kept, "{maxval|minval}({Tu})"),
    ("IR", Kept, "max(maxval({T#}, mask={L#}), {T})"),
    ("IR", Kept, "min(minval({T#}), {T})"),
    ("I", Kept, "count({L#})"),
    ("I", Large, "size({I~})"),
    ("I", Kept, "size({Npq}{|, 1|, dim=2})"),
    ("I", Kept, "{maxloc|minloc}({Nu}, {|dim=}1)"),
    ("I", Kept, "findloc({Lp}, .true., 1)"),
    ("I", Kept, "findloc({Lp}, .true., 1, back=.true.)"),
    ("I", Large, "len({C})"),
    ("L", Kept, "{any|all}({L#})"),
    ("L", Kept, "{any|all}({L~})"),
    ("C", Kept, "{trim|adjustl|adjustr}({C})"),
    ("C", Kept, "repeat({C}, modulo({I}, 3))"),
];

pub(crate) const VECTORS: &[Form] = &[
    ("IRL", Kept, "[({T}, {k} = 1, {a})]"),
    ("IRL", Kept, "[({T}, {k} = {a}, 1, -1)]"),
    ("IRL", Kept, "[{Ta}]"),
    ("IRLC", Kept, "cshift({Ta}, mod({I}, 4))"),
    ("IRL", Kept, "eoshift({Ta}, mod({I}, 4))"),
    ("IRL", Kept, "eoshift({Ta}, {1|-1|2}, boundary={T})"),
    ("IRL", Kept, "spread({T}, 1, {a})"),
    ("IR", Large, "sum({Tap}, {|dim=}2)"),
    ("IR", Large, "sum({Tpa}, 1, {Lpa})"),
    ("IR", Kept, "{maxval|minval}({Tua}, dim=1)"),
    ("IR", Large, "matmul({Tau}, {Tu})"),
    ("IR", Large, "matmul({Tu}, {Tua})"),
    ("I", Kept, "count({Lap}, dim=2)"),
    ("I", Kept, "{maxloc|minloc}({Nau}, dim=2)"),
    ("I", Kept, "{maxloc|minloc}({Nua}, 1, mask={Lua})"),
    ("L", Kept, "{any|all}({Lpa}, 1)"),
];

pub(crate) const MATRICES: &[Form] = &[
    ("IRLC", Kept, "transpose({Tba})"),
    ("IRL", Kept, "spread({Ta}, 2, {b})"),
    ("IRL", Kept, "spread({Tb}, dim=1, ncopies={a})"),
    ("IRL", Kept, "reshape({Tba}, [{a}, {b}]{|, order=[2, 1]})"),
    ("IRL", Kept, "reshape([(({T}, {j} = 1, {a}), {k} = 1, {b})], [{a}, {b}])"),
    ("IRL", Kept, "{cshift|eoshift}({Tab}, mod({I}, 4){|, dim=1|, dim=2})"),
    ("IR", Large, "matmul({Tau}, {Tub})"),
];

pub(crate) const OF_ANY_LENGTH: &[Form] = &[
    ("IRLC", Kept, "pack({T#}, {L#})"),
    ("IRL", Kept, "[{T}, {T#}, {T}]"),
    ("IRL", Kept, "[{T~}, {Tp}]"),
    ("IRL", Kept, "[({T}, ({T}), {k} = 1, {q})]"),
    ("I", Kept, "{maxloc|minloc}({Nuu})"),
    ("I", Kept, "{maxloc|minloc}({Nuu}, back=.true.)"),
    ("I", Kept, "shape({N#})"),
    ("C", Kept, "[character(3) :: {C}, {Cp}]"),
];
