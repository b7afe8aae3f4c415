// -p unwind:outer
results s
i = 6
A: s = s + 7
B: s = s / 2; if s > 3 goto B
i = i - 1
if i != 0 goto A
