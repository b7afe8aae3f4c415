! Even elements are assigned, and odd ones are read.
real a(100)
do i = 1, 20
  a(2*i) = a(4*i + 1)
end do
