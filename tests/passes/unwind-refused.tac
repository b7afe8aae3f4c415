// -p unwind
// One loop has two jumps back, one has a call, and one has neither a counter nor a copy.
results s
s = 1
A: s = s + 1; if s < 4 goto A
s = s + 2; if s < 9 goto A
C: print s; s = s + 1; if s < 11 goto C
F: s = s * s; if s == 0 goto F
