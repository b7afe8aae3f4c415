// Leibniz's series for a quarter of pi, in double precision.
results (none)
   sign = 1.0d0; k = 1.0d0; total = 0.0d0
L: t1 = sign / k; total = total + t1; sign = -sign; k = k + 2.0d0
   i = i + 1
   if i < 20000000 goto L
   print total
