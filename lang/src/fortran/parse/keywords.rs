//! The words that open a statement.

use super::Rule;
use Meaning::{Block, Declaration, Executable, Outside};

pub(crate) struct Keyword {
    /// Without blanks.
    pub word: &'static str,
    pub meaning: Meaning,
    /// What such a statement looks like, for someone who got it wrong. If it is refused, what to write instead.
    pub example: &'static str,
}

#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    /// A declaration, or the first or last line of a routine.
    Declaration(Rule),
    /// It opens, divides or closes a block.
    Block(Rule),
    Executable(Rule),
    /// Real Fortran that do10 leaves out, and the plural by which a message calls it.
    Outside(&'static str),
}

pub(crate) static ASSIGNMENT: Keyword = keyword("", Executable(Rule::assignment), "");
/// Only a blank tells this from a module whose name starts so.
pub(crate) static SPECIFICS: Keyword = keyword("moduleprocedure", Declaration(Rule::naming), "`module procedure f, g`");

/// A word comes before any that it starts with.
pub(crate) static KEYWORDS: &[Keyword] = &[
    keyword("if", Executable(Rule::if_head), "`if (x > 0) then`, or `if (x > 0) y = 1`"),
    keyword("doubleprecision", Declaration(Rule::declaration), "`double precision x, a(10)`"),
    refused("doublecomplex", "COMPLEX variables"),
    keyword("do", Block(Rule::do_loop), "`do i = 1, n`, `do 10 i = n, 1, -1` or `do while (i < n)`"),
    refused("endfile", FILES),
    keyword("end", Block(Rule::end), "`end`, `end do`, `end if` or `end subroutine name`"),
    keyword("elseif", Block(Rule::else_if), "`else if (x > 0) then`"),
    keyword("elsewhere", Block(Rule::else_where), "`elsewhere`, or `elsewhere (a < 0)`"),
    keyword("else", Block(Rule::else_arm), "`else`, on a line of its own"),
    keyword("continue", Executable(Rule::no_action), "`10 continue`"),
    keyword("call", Executable(Rule::call), "`call name(x, y)`"),
    keyword("goto", Executable(Rule::go_to), "`go to 10`, or `go to (10, 20, 30), k`"),
    keyword("print", Executable(Rule::print), "`print *, x, y`, or `print '(i5)', k`"),
    keyword("write", Executable(Rule::write), "`write (*, *) x, y`, or `write (6, 100) k`"),
    keyword("read", Executable(Rule::read), "`read *, x, y`, or `read (*, *) x, y`"),
    keyword("return", Executable(Rule::finish), "`return`"),
    keyword("stop", Executable(Rule::finish), "`stop`"),
    keyword("errorstop", Executable(Rule::finish), "`error stop 'why'`"),
    keyword("exit", Executable(Rule::leave), "`exit`"),
    keyword("cycle", Executable(Rule::leave), "`cycle`"),
    keyword("selectcase", Block(Rule::select), "`select case (k)`"),
    keyword("case", Block(Rule::case), "`case (1, 3:5)`, or `case default`"),
    keyword("integer", Declaration(Rule::declaration), "`integer i, a(10)`, or `integer, parameter :: n = 10`"),
    keyword("real", Declaration(Rule::declaration), "`real x, a(10)`, or `real(8) :: x = 0`"),
    keyword("logical", Declaration(Rule::declaration), "`logical done, seen(10)`"),
    keyword("dimension", Declaration(Rule::declaration), "`dimension a(10), b(0:9, 3)`"),
    keyword("external", Declaration(Rule::declaration), "`external f, g`"),
    keyword("intrinsic", Declaration(Rule::declaration), "`intrinsic abs, max`"),
    keyword("intent", Declaration(Rule::declaration), "`intent(in) :: n`"),
    keyword("parameter", Declaration(Rule::parameter), "`parameter (n = 10, pi = 3.14159)`"),
    keyword("implicit", Declaration(Rule::implicit), "`implicit none`, or `implicit real*8 (a-h, o-z)`"),
    keyword("common", Declaration(Rule::common), "`common /name/ x, a(10)`"),
    keyword("equivalence", Declaration(Rule::equivalence), "`equivalence (x, a(1)), (i, j)`"),
    keyword("save", Declaration(Rule::save), "`save`, or `save x, a`"),
    keyword("data", Declaration(Rule::data), "`data x, y /1.0, 2.0/, a /10*0/`"),
    keyword("program", Declaration(Rule::program), "`program name`"),
    keyword("subroutine", Declaration(Rule::routine), "`subroutine name(x, y)`"),
    keyword("function", Declaration(Rule::routine), "`function name(x, y)`"),
    keyword("recursive", Declaration(Rule::routine), "`recursive function name(n) result(r)`"),
    keyword("pure", Declaration(Rule::routine), "`pure function name(x)`"),
    keyword("blockdata", Declaration(Rule::block_data), "`block data name`"),
    keyword("character", Declaration(Rule::declaration), "`character(len=8) :: name`"),
    keyword("allocatable", Declaration(Rule::declaration), "`allocatable :: a(:)`"),
    keyword("optional", Declaration(Rule::declaration), "`optional :: x`"),
    keyword("procedure", Declaration(Rule::declaration), "`procedure(f) :: g`"),
    keyword("elemental", Declaration(Rule::routine), "`elemental function name(x)`"),
    keyword("impure", Declaration(Rule::routine), "`impure elemental function name(x)`"),
    keyword("module", Declaration(Rule::module), "`module name`"),
    keyword("use", Declaration(Rule::usage), "`use name`, or `use name, only: x, y => z`"),
    keyword("public", Declaration(Rule::naming), "`public :: x, f`"),
    keyword("private", Declaration(Rule::naming), "`private`, or `private :: x, f`"),
    keyword("import", Declaration(Rule::naming), "`import :: dp`"),
    keyword("contains", Declaration(Rule::contains), "`contains`, on a line of its own"),
    refused("interfaceoperator(", "defined operators"),
    refused("interfaceassignment(", "defined operators"),
    keyword("interface", Declaration(Rule::interface), "`interface`, or `interface name`"),
    keyword("abstractinterface", Declaration(Rule::interface), "`abstract interface`"),
    keyword("allocate", Executable(Rule::allocation), "`allocate (a(n), b(0:n, 3))`"),
    keyword("deallocate", Executable(Rule::allocation), "`deallocate (a, b)`"),
    keyword("where", Executable(Rule::where_head), "`where (a < 0) a = 0`"),
    keyword("forall", Executable(Rule::forall), "`forall (i = 1:n) a(i, i) = 1`"),
    keyword("flush", Executable(Rule::no_action), "`flush (6)`"),
    keyword("target", Declaration(Rule::declaration), "`target :: a`"),
    keyword("value", Declaration(Rule::declaration), "`value :: n`"),
    refused("complex", "COMPLEX variables"),
    refused("submodule", "submodules"),
    refused("entry", "ENTRY statements"),
    refused("type", "derived types"),
    refused("class", "derived types"),
    refused("selecttype", "derived types"),
    refused("pointer", "pointers"),
    refused("nullify", "pointers"),
    refused("associate", "ASSOCIATE constructs"),
    refused("block", "BLOCK constructs"),
    refused("open", FILES),
    refused("close", FILES),
    refused("inquire", FILES),
    refused("rewind", FILES),
    refused("backspace", FILES),
    refused("namelist", "namelists"),
    refused("include", "INCLUDE lines"),
    keyword("assign", Outside("assigned GO TOs"), "use a computed GO TO, as in `go to (10, 20), k`"),
    refused("pause", "PAUSE statements"),
    refused("enum", "enumerations"),
    refused("sequence", "derived types"),
    refused("volatile", "VOLATILE variables"),
];

pub(crate) const FILES: &str = "files";

pub(crate) fn find(text: &str) -> Option<&'static Keyword> {
    // In `else if_done`, the rest is the name of the IF.
    let is_name = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_named_else = |rest: &str| !rest.is_empty() && is_name(rest) && !rest.ends_with("then");
    let text = if text.strip_prefix("elseif").is_some_and(is_named_else) { "else" } else { text };
    KEYWORDS.iter().find(|keyword| text.starts_with(keyword.word))
}

const fn keyword(word: &'static str, meaning: Meaning, example: &'static str) -> Keyword {
    Keyword { word, meaning, example }
}

const fn refused(word: &'static str, what: &'static str) -> Keyword {
    keyword(word, Outside(what), "")
}
