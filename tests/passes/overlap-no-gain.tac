// -p overlap
// The bounds leave room for a shorter interval, but the search finds none.
results s, x, y
k = 2
L: y = y * y; y = s / 3; y = s / 3
k = k - 1
if k != 0 goto L
