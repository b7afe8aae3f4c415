// -p exits,unwind:2
// The second trip of each pair finds one of its two elements already loaded.
integer a(5)
results s
p = addr(a); s = 0; k = n
L: t1 = *p; t2 = p[4]; t3 = t1 * t2; s = s + t3
p = p + 4
k = k - 1
if k != 0 goto L
