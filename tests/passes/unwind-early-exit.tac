// -p unwind:2
// The counter may start beyond its bound, and is wanted after the early exit.
integer a(5)
results i
p = addr(a); i = 1
L: t1 = *p; if t1 == x goto M
p = p + 4
i = i + 1
if i <= n goto L
M: print i
