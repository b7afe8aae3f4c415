! Each element moves one place to the right.
integer v(5)
v(2:5) = v(1:4)
