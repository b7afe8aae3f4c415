! A matrix times a vector, a column at a time.
real a(n, n), x(n), y(n)
do j = 1, n
  do i = 1, n
    y(i) = y(i) + a(i, j)*x(j)
  end do
end do
