! One statement for a whole array.
real a(100), b(100)
a(2:n) = b(1:n - 1) + x
