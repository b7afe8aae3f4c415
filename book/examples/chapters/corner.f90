! A block moves up and to the right.
real a(4, 4)
a(1:3, 2:4) = a(2:4, 1:3)
