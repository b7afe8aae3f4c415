//! The call graph, MOD and REF, constants in context, and Steensgaard's classes.

use do10_passes::analysis::Precision;

use super::prelude::*;
use crate::lab::marking::calls::{classes, contexts, effects, graph};
use crate::lab::marking::quiz::Quiz;
use crate::lab::tasks::calls as task;
use crate::lab::variety::calls as writers;

pub(super) const LAB: Lab = Lab {
    number: 24,
    name: "calls",
    title: "Across calls",
    purpose: "
These analyses look at a whole file. None asks whether a test can come out true.

- **The call graph** has an edge from each routine to each that it may call. To pass a routine is not to
  call it. A call of an argument may go to any routine that some call passes for that argument, by name
  or by handing on an argument of its own. A routine is *recursive* if it lies on a cycle. The word
  `recursive` in Fortran only allows that.
- **`mod`** of a routine holds the parameters and shared variables that it may assign, and **`ref`** those
  that it may read, in any order of statements. Start with its own statements. Then, for each call, add
  the callee's set, with each parameter replaced by the variable that this call passes for it. Passing a
  variable neither reads nor assigns it. Leave out locals, and ignore aliases.
- **A context** is a routine with the last `k` calls that led to it. Its parameter is the meet of all that
  is passed to that context, and every call of the context gets the same result back. So with `k = 0` a
  routine has one context, with `k = 1` one for each statement that calls it, and with `k = 2` one for each
  such statement and each call of the routine that holds it.
- **Steensgaard's analysis** lets each pointer point to one *class* of variables. `p = &x` joins the class
  of `x` with the one that `p` points to. `p = q` joins the two that `p` and `q` point to, and `p = *h` and
  `*h = p` do the same for `p` and the class that `h` points to. When two classes are joined, so are the
  two that they point to. In Andersen's analysis a copy works only from right to left.",
    exercises: &[GRAPH, EFFECTS, CONSTANTS, POINTERS],
    methods: &[
        Method::new(graph::CALLS, "calls", &["An edge"]),
        Method::new(graph::RECURSIVE, "calls", &["The groups"]),
        Method::new(effects::MOD_REF, "modref", &[]),
        Method::new(contexts::CONTEXTS, "contexts", &[]),
        Method { settle: |_, it| it.precision = Precision::Steensgaard, ..Method::new(classes::CLASSES, "alias", &[]) },
        Method::new(classes::LOST, "alias", &[]),
    ],
    code: CODE.if_wanted(),
};

const GRAPH: Exercise = Exercise {
    name: "graph",
    style: Style::Subprograms,
    templates: &[
        "let relay first second = {relay apply visit|sweep walk each|drive visit tour|walk relay apply}
         let a b c d = {add show tally reset|mark tidy grow emit|probe add emit shift|show grow mark tally}
         program main; external $a, $b, $c; ~ call $relay($a, {2..5}); ~ call $first($b, {2..5})
         ~ call $second($c, {2..5}); end
         recursive subroutine $relay(f, n); external f; call $first(f, n); {call f(n)|}; end
         recursive subroutine $first(f, n); external f; {if (n > 0) call $first(f, n - 1)|}; call f(n); end
         recursive subroutine $second(g, n); external g; if (n > 0) call g(n - 1); end
         recursive subroutine $a(n); print *, n; end
         recursive subroutine $b(n); call {$a|$d}(n + {1..9}); end
         recursive subroutine $c(n); external $d; call $second($d, n); end
         recursive subroutine $d(n); print *, {2..9}*n; end",
        "let relay first second = {relay apply visit|sweep walk each|drive visit tour|walk relay apply}
         let a b c d = {add show tally reset|mark tidy grow emit|probe add emit shift|show grow mark tally}
         program main; external $a, $b; ~ call $relay($a, {2..5}); ~ call $second($b, {2..5}); end
         recursive subroutine $a(n); external $c; if (n > 0) call $relay($c, n - 1); end
         recursive subroutine $b(n); {call $c(n)|if (n > 0) call $b(n - 1)}; call $d(n); end
         recursive subroutine $c(n); print *, n + {1..9}; end
         recursive subroutine $d(n); {print *, n|call $c(n)}; end
         recursive subroutine $relay(f, n); external f; call $first(f, n); end
         recursive subroutine $first(g, n); external g; call g(n); {call $d(n)|}; end
         recursive subroutine $second(f, n); external f; call f(n); end",
    ],
    plans: &[
        Plan { writer: Some(writers::with_procedure_arguments), lines: 4, work: 21, suits: suits_graph, ..Plan::BASE },
        Plan { writer: Some(writers::with_procedure_arguments), lines: 5, work: 23, suits: suits_graph, ..Plan::BASE },
    ],
    example: "program main; external down; call run(down, 3); end
              recursive subroutine run(f, n); external f; call f(n); end
              recursive subroutine down(n); if (n > 0) call again(n - 1); end
              recursive subroutine again(n); call down(n); end",
    asks: &[
        Ask {
            id: graph::CALLS,
            points: 2,
            prompt: "Which routines may each of these call, by name or through an argument?",
            hints: [
                "First find, for each procedure argument, the routines that may be passed for it.",
                "A call that hands an argument on passes all that the argument may be. Repeat until no set grows.",
            ],
            traps: &[PassedIsCalled, NotHandedOn, AnyPassedRoutine],
            fit: Fit::empty_if("it needs calls, and only of routines that are in the file"),
            form: Form::Grid(graph::grid),
        },
        Ask {
            id: graph::RECURSIVE,
            points: 1,
            prompt: "Which routines lie on a cycle of that graph?",
            hints: [
                "Draw the graph, with the edges that come from arguments.",
                "From each routine, follow edges and see whether you can come back. To call into a cycle is not \
                 enough.",
            ],
            traps: &[OnlySelfCalls],
            fit: Fit::empty_if("it needs a recursive routine, and no calls that leave the file"),
            form: Form::Grid(graph::grid),
        },
    ],
};

/// It fits a page, every routine can run, and a good share are recursive and a good share not.
fn suits_graph(s: &Subject) -> bool {
    let (calls, routines) = (&s.facts().points_to.calls, s.program.routines.len());
    let recursive = s.program.routines.keys().filter(|&id| calls.is_recursive(id)).count();
    s.text.lines().count() <= 40
        && calls.reached(&s.program).iter().all(|&it| it)
        && (2..=routines / 2).contains(&recursive)
}

const EFFECTS: Exercise = Exercise {
    name: "effects",
    style: Style::Subprograms,
    templates: &[
        "let top middle leaf = {blend step scale|turn fold mix|settle nudge carve|pack mix step|fold scale turn}
         let x y z = {x y z|y z x|a b c|c a b|p q r|r q p}
         let g h = {g h|h g|e f|f e}
         program main; common /shared/ $g, $h; read *, $x, $y, $z; call $top($x, $y, $z); end
         subroutine $top($x, $y, $z); common /shared/ $g, $h; w = {$h|$z} * {2..9}
         call $middle({$y, w, $x|$z, w, $y|$y, w, $z}); end
         subroutine $middle($x, $y, $z); common /shared/ $g, $h; $g = {$y|$h} + {1..9}
         call $leaf({$z, $y, $x|$y, $z, $x}); end
         subroutine $leaf($x, $y, $z); common /shared/ $g, $h; $z = {$x|$x * $h} - {1..9}; end",
        "let top first second = {blend step scale|turn fold mix|settle nudge carve|pack mix step|fold scale turn}
         let x y z = {x y z|y z x|a b c|c a b|p q r|r q p}
         let g h = {g h|h g|e f|f e}
         program main; common /shared/ $g, $h; read *, $x, $y, $z; call $top($x, $y, $z); end
         subroutine $top($x, $y, $z); common /shared/ $g, $h; call $first(w, {$z|$y}); call $second({$y|$z}, w); end
         subroutine $first($x, $y); common /shared/ $g, $h; $x = {$y|$g} + {1..9}; {$h = $y|$h = {1..9}}; end
         subroutine $second($x, $y); common /shared/ $g, $h; w = $y * {2..9}; call $first($x, w); end",
    ],
    plans: &[
        Plan { writer: Some(writers::with_side_effects), lines: 3, work: 15, suits: has_no_empty_set, ..Plan::BASE },
        Plan { writer: Some(writers::with_side_effects), lines: 4, work: 29, suits: has_no_empty_set, ..Plan::BASE },
    ],
    example: "program main; call outer(a, b); end
              subroutine outer(x, y); w = 1; call copy(y, w); end
              subroutine copy(x, y); x = y; end",
    asks: &[Ask {
        id: effects::MOD_REF,
        points: 2,
        prompt: "Which of its parameters and the shared variables may each routine assign (`mod`) and read (`ref`), \
                 with all that it calls? Leave out its locals, and ignore aliases.",
        hints: [
            "Start with a routine that calls no other, and work up to its callers.",
            "At each call, match the arguments with the callee's parameters by position, never by name.",
        ],
        traps: &[CalleesIgnored, ParametersKept, PassedIsTouched],
        fit: Fit::empty_if(
            "it needs routines that touch parameters or shared variables, each known by one name, with no pointers, \
             procedure arguments or calls that leave the file",
        ),
        form: Form::Grid(effects::grid),
    }],
};

fn has_no_empty_set(s: &Subject) -> bool {
    effects::grid(s).question(effects::MOD_REF).blanks().iter().all(|blank| (1..5).contains(&blank.key.len()))
}

const CONSTANTS: Exercise = Exercise {
    name: "constants",
    style: Style::Routines,
    templates: &[
        "let leaf wrap other = {bump lift scale|step wrap trim|fold pad bump|scale step lift}
         let a b c d e = {a b c e f|p q r s v|v w x y z|f e c b a}
         let one two = {2 5|3 7|6 4|8 3|5 9}
         program main
         ~ $a = call $wrap($one); ~ $b = call $wrap($two); ~ $c = call $other($two); ~ $d = call $other($two)
         ~ $e = call $leaf({2..9})
         end
         function $wrap(n); t1 = call $leaf(n); t2 = t1 {+|-} {1..9}; return t2; end
         function $leaf(n); t1 = n {*|+} {2..5}; return t1; end
         function $other(n); t1 = n {*|+} {2..5}; return t1; end",
        "let leaf wrap other = {bump lift scale|step wrap trim|fold pad bump|scale step lift}
         let a b c d e = {a b c e f|p q r s v|v w x y z|f e c b a}
         let one two = {2 5|3 7|6 4|8 3|5 9}
         program main
         ~ $a = call $wrap($one); ~ $b = call $wrap($two); ~ $c = call $other($one); ~ $d = call $other($one)
         --
         $e = call $leaf({$c|$d})
         end
         function $leaf(n); t1 = n {-|+} {2..5}; return t1; end
         function $other(n); t1 = n {*|+} {2..5}; return t1; end
         function $wrap(n); t1 = n * {2..4}; t2 = call $leaf(t1); return t2; end",
    ],
    plans: &[
        Plan { writer: Some(writers::with_constant_arguments), lines: 5, work: 30, ..Plan::BASE },
        Plan { writer: Some(writers::with_constant_arguments), lines: 6, work: 36, ..Plan::BASE },
    ],
    example: "program main; x = call twice(1); y = call twice(4); end; function twice(n); t1 = n * 2; return t1; end",
    asks: &[Ask {
        id: contexts::CONTEXTS,
        points: 2,
        prompt: "What does constant propagation find for the result of each call in the main program, if a context is \
                 the last `k` calls? `k0[x]` is the value of `x` with `k = 0`, and so on.",
        hints: [
            "For each `k`, list each function's contexts, and all that is passed to each.",
            "With `k = 1`, a call that stands in a function has one context, however many calls that function has.",
        ],
        traps: &[CallsKeptApart, WholeChain, SharedVaries],
        fit: Fit::empty_if(
            "it needs functions that take integers by value and only add, subtract and multiply by constants, with no \
             jumps or recursion, and a main program that gives each result a variable of its own",
        ),
        form: Form::Grid(contexts::grid),
    }],
};

const POINTERS: Exercise = Exercise {
    name: "pointers",
    style: Style::Routines,
    templates: &[
        "let p q r s v = {p q r s v|q s v p r|v r p q s|s v q r p|r p s v q}
         let a b c d e = {a b c e f|x y z a b|c e a f b|z x b y c}
         results (none)
         ~ $p = &$a; ~ $q = &$b; ~ $r = &$c; ~ $s = &$d; ~ $v = &$e
         --
         ~ h = &$p; ~ h = &$q; ~ {$r = $s|$s = $r|$v = $r}",
        "let p q r s v = {p q r s v|q s v p r|v r p q s|s v q r p|r p s v q}
         let a b c d = {a b c e|x y z a|c e a f|z x b y}
         results (none)
         ~ $p = &$a; ~ $q = &$b; ~ $r = &$c; ~ $s = &$d
         --
         ~ h = &$p; ~ h = &$q; ~ $v = $r; ~ {$v = $s|$r = $s}",
    ],
    plans: &[
        Plan { writer: Some(writers::with_pointers), lines: 6, work: 29, suits: suits_classes, ..Plan::BASE },
        Plan { writer: Some(writers::with_pointers), lines: 7, work: 33, suits: suits_classes, ..Plan::BASE },
    ],
    example: "results (none); p = &x; q = &y; r = &z; p = q",
    asks: &[
        Ask {
            id: classes::CLASSES,
            points: 2,
            prompt: "What may each pointer point to, by Steensgaard's analysis?",
            hints: [
                "Draw a box for each variable, and at most one arrow out of each box.",
                "Where a box would need two arrows, join their ends into one box, and do the same for its arrows.",
            ],
            traps: &[CopyOneWay, TargetsNotJoined],
            fit: Fit::empty_if("it needs one routine, whose pointers each point to some variable, and to nothing else"),
            form: Form::Grid(classes::grid),
        },
        Ask {
            id: classes::LOST,
            points: 1,
            prompt: "For which pointers does Andersen's analysis find a smaller set than Steensgaard's?",
            hints: [
                "Work Andersen's analysis as in lab 14, and compare each pointer's two sets.",
                "There `p = q` adds to the set of `p` alone, and two pointers stay apart though a third points \
                 to both.",
            ],
            traps: &[],
            fit: Fit::empty_if("it needs one routine, with a pointer to variables on which the two analyses differ"),
            form: Form::Grid(classes::grid),
        },
    ],
};

/// At least three pointers lose nothing, so that naming them all is far from right.
fn suits_classes(s: &Subject) -> bool {
    let pointers = s.routine().vars().values().filter(|variable| variable.ty.is_address()).count();
    classes::grid(s).question(classes::LOST).blanks().iter().any(|lost| lost.key.len() + 3 <= pointers)
}

const CODE: Brief = Brief {
    title: "Follow calls",
    given: Given::Routines,
    programs: task::PROGRAMS,
    groups: GROUPS,
    parts: &[REACHES, MODIFIES, CONSTANT_PARAMETERS],
};

const REACHES: Part = Part {
    name: "reaches",
    asks: "For each routine, those that a chain of one or more calls leads to.",
    how: "Start with the routines that it calls, and add all that those reach, until no set grows. A routine reaches \
          itself only if it is recursive.",
    plan: "From each routine, search the call graph with a stack and a set of those seen. Start from its callees, and \
           not from the routine itself.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: task::reaches,
        lacks: "A chain may be of any length, and may come back to where it began.",
        extra: "Edges go from caller to callee, and a routine reaches itself only by way of a call.",
    },
};

const MODIFIES: Part = Part {
    name: "modifies",
    asks: "For each routine, the parameters that it may assign, with all that it calls.",
    how: "Start with the parameters that are the `dest` of one of its statements. Then, for each call, add each \
          parameter that is passed at a position where the callee's parameter is in the callee's set. Repeat until no \
          set grows.",
    plan: "Keep a set of names for each routine, and a table from names to routines. At a call, walk the arguments and \
           the callee's `params` together.",
    kind: Kind::Table {
        rows: Rows::NameToNames,
        key: task::modifies,
        lacks: "A callee may be listed after its caller, and recursion may take several rounds.",
        extra: "Only parameters count, and one that is passed is assigned only if the callee's parameter at \
                that place is.",
    },
};

const CONSTANT_PARAMETERS: Part = Part {
    name: "constants",
    asks: "The parameters that hold the same number on every entry, each as a row such as `f.x`, with that number.",
    how: "Every parameter starts at ⊤, and is met with what each call passes for it, until none changes. A number \
          passes itself. A parameter of the caller that is not in the caller's `modifies` passes its own value. Any other \
          variable passes ⊥. Two different numbers meet at ⊥. Give only the parameters that end as numbers.",
    plan: "Keep a table from each routine and parameter to a number or ⊥, and let one that is missing be ⊤. Skip an \
           argument that is still ⊤, and go round again while anything falls.",
    kind: Kind::Table {
        rows: Rows::NameToNumber,
        key: task::constants,
        lacks: "Start at ⊤, so that a parameter which a recursive call only hands on stays constant.",
        extra: "Every call counts. A local passes ⊥, whatever it was given, and so does a parameter that may be \
                assigned.",
    },
};

const GROUPS: &[Group] = &[
    Group::MIXED,
    Group::new(
        "a chain of calls",
        "Facts go up and down a chain of any length, in whatever order the routines are listed.",
        &[
            "program main; call f(&a, K); end; subroutine f(&x, &y); call set(&x, &y); end",
            "program main; call f(&a, K); end; subroutine f(&a, &b); call g(&a, &b); end; \
             subroutine g(&a, &b); call h(&a, &b); end; subroutine h(&a, &b); call set(&a, &b); end",
            "subroutine h(&a, &b); call set(&a, &b); end; subroutine g(&a, &b); call h(&a, &b); end; \
             subroutine f(&a, &b); call g(&a, &b); end; program main; call f(&a, K); end",
        ],
    ),
    Group::new(
        "arguments go by position",
        "A callee's names mean nothing in its caller. Match each argument with the parameter at its place.",
        &["program main; call f(K, &c, L); end; subroutine f(&a, &b, &c); call g(&b, &c, &a); end; \
           subroutine g(&a, &b, &c); call set(&a, &c); print b; end"],
    ),
    Group::new(
        "locals",
        "A local is in no set, and passes ⊥ even if it has just been given a number.",
        &["program main; x = K; call f(&x, L); end; subroutine f(&a, &b); c = M; call set(&d, &b); call g(&c); end; \
           subroutine g(&y); print y; end"],
    ),
    Group::new(
        "several calls of a routine",
        "A parameter is constant only if every call passes the same number, and once it is ⊥ it stays so.",
        &[
            "program main; call set(&x, M); call f(K, L); call f(`K, M|L, L`); end; subroutine f(&a, &b); print \
             a, b; end",
            "program main; call set(&x, M); call f(`K|&y`); call f(L); call f(`K|L`); end; subroutine f(&a); \
             print a; end",
        ],
    ),
    Group::new(
        "a parameter that is assigned",
        "It may be constant on entry, but it passes ⊥, even if only a callee assigns it or does so after the call.",
        &["program main; call f(K); call set(&x, L); end; \
           subroutine f(&a); `a = a + M; call g(&a)|call g(&a); a = M|call set(&a, L); call g(&a)`; end; \
           subroutine g(&b); print b; end"],
    ),
    Group::new(
        "recursion",
        "Go round until nothing changes. A routine on a cycle reaches itself, and one that only leads to a \
         cycle does not.",
        &[
            "program main; call f(&a, &b, &c, K); end; subroutine f(&a, &b, &c, &d); call f(&b, &c, &a, &d); \
             call set(&a, &d); end",
            "program main; call f(&x, K); end; subroutine f(&a, &b); call g(&b, &a); end; \
             subroutine g(&c, &d); call f(&d, &c); call set(&d, L); end",
            "program main; call f(K, L); call set(&x, M); end; subroutine f(&a, &b); call f(&b, &a); end",
        ],
    ),
    Group::new(
        "zero",
        "Zero is a number like any other, and is neither ⊤ nor ⊥.",
        &["program main; call f(0, 0); call f(0, K); end; subroutine f(&a, &b); call set(&x, &a); end"],
    ),
];
