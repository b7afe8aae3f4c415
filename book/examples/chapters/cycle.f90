! One statement lies on a cycle of dependences, and the other on none.
real a(n), b(n), c(n)
do i = 2, n
  a(i) = b(i - 1) + c(i)
  b(i) = b(i - 1)*c(i)
end do
