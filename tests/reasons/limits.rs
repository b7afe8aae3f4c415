//! Programs that bring a pass to a limit of its own, and are too long to be worth reading as snapshots. One more
//! has an open test, so that the machine code of its case could not be checked.

/// Each with its passes.
pub fn all() -> Vec<(&'static str, String)> {
    let repeated = |count: usize, line: &dyn Fn(usize) -> String| (1..=count).map(line).collect::<String>();
    let counted = |body: String| format!("i = 0\nL: {body}i = i + 4\nif i < 40 goto L\nE: print i\n");

    let crowd = repeated(130, &|n| format!("v{n} = input\n")) + &repeated(130, &|n| format!("print v{n}\n"));
    let many_live =
        repeated(190, &|n| format!("if k < {n} goto L\n")) + "L: " + &repeated(190, &|n| format!("print v{n}\n"));
    let constants = counted(repeated(22, &|n| format!("x = x * {}\n", 2 * n + 1)));
    let products = counted(repeated(70, &|_| "x = x * y\n".into()));
    let long_body = counted(repeated(260, &|_| "x = x * y\n".into()));
    let addresses = repeated(25, &|n| format!("p = &v{n}\n"));
    let in_memory = addresses + &counted(repeated(25, &|n| format!("s = s + v{n}\n")));
    let ways_in =
        format!("p = &v\ni = 0\n{}L: i = i + v\nif i < 9 goto L\n", repeated(9, &|n| format!("if k == {n} goto L\n")));
    let ways_out = format!("p = &v\n{}", counted(repeated(9, &|n| format!("v = i\nif k == {n} goto E\n"))));
    let loads = counted(repeated(50, &|_| "x = a[i]\n".into()));
    let arrays = counted(repeated(16, &|n| format!("a{n}[i] = 0\n")));
    let large_frame = "subroutine f(k)\ninteger v(900), w(999)\nv[k] = 1; w[8] = 2; x = w[k]; print x\nend\n".into();
    let pooled = counted(repeated(170, &|n| format!("p = &v{n}\ncall f()\n")) + "x = v170 + 1\n");
    vec![
        ("licm", pooled),
        ("colour", crowd),
        ("ranges", many_live),
        ("lift", constants),
        ("overlap,schedule", products),
        ("unwind", long_body),
        ("promote", in_memory),
        ("promote", ways_in),
        ("promote", ways_out),
        ("carry", loads),
        ("pointers", arrays),
        ("frame", large_frame),
        ("select", "if ? goto L\nx = 1\nL: print x\n".into()),
    ]
}
