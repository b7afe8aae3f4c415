! A matrix is doubled, a row at a time.
real a(n, n)
do i = 1, n
  do j = 1, n
    a(i, j) = 2*a(i, j)
  end do
end do
