// -p unwind:2
// Euclid's algorithm. Its copies are made once for two trips.
results u
L: w = u % v
u = v
v = w
if v != 0 goto L
