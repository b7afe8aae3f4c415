! Each element becomes the sum of its neighbours.
integer v(6)
v(2:5) = v(1:4) + v(3:6)
