! The divisor is an element of the row that is divided.
real a(4, 4)
a(k, :) = a(k, :) / a(k, k)
