//! The pass table. Each pass is one file, in the folder for how much of the program it looks at.

pub(crate) mod calls;
pub(crate) mod global;
pub(crate) mod local;
pub(crate) mod loops;
pub(crate) mod machine;
pub(crate) mod ssa;

/// Every pass, in the order that a course meets them.
pub static PASSES: &[&crate::Pass] = &[
    &local::lcse::PASS,
    &local::lconst::PASS,
    &local::lcopy::PASS,
    &local::ldce::PASS,
    &local::simplify::PASS,
    &local::temps::PASS,
    &global::gcse::PASS,
    &global::constant::PASS,
    &global::copy::PASS,
    &global::dce::PASS,
    &global::coalesce::PASS,
    &global::hoist::PASS,
    &loops::licm::PASS,
    &loops::sr::PASS,
    &loops::lftr::PASS,
    &loops::ive::PASS,
    &global::jumps::PASS,
    &loops::rotate::PASS,
    &global::tails::PASS,
    &loops::unroll::PASS,
    &ssa::construction::PASS,
    &ssa::destruction::PASS,
    &ssa::sccp::PASS,
    &ssa::gvn::PASS,
    &ssa::adce::PASS,
    &global::lcm::PASS,
    &ssa::ssapre::PASS,
    &ssa::dse::PASS,
    &calls::inline::PASS,
    &calls::tailcall::PASS,
    &global::literals::PASS,
    &global::regalloc::PASS,
    &machine::modes::PASS,
    &machine::colour::PASS,
    &loops::promote::PASS,
    &loops::carry::PASS,
    &loops::pointers::PASS,
    &loops::countdown::PASS,
    &machine::legalise::PASS,
    &machine::select::PASS,
    &machine::exits::PASS,
    &machine::lift::PASS,
    &machine::allocate::PASS,
    &machine::frame::PASS,
    &machine::peephole::PASS,
    &machine::schedule::PASS,
    &machine::overlap::PASS,
    &machine::unwind::PASS,
];
