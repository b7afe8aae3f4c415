! Only some elements are assigned, and a sum is wanted.
real a(50)
where (a < 0) a = 0
total = sum(a * a)
