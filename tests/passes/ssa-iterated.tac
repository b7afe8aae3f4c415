// -p ssa
results x
x = 0
L: if k < 1 goto M
x = k
M: k = k - 2
if k > n goto L
