! Two statements that pass values to each other.
real a(0:9), b(9)
do i = 1, 8
  a(i) = b(i + 1)
  b(i) = a(i - 1)
end do
