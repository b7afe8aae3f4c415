! The lower triangle is filled from the upper one.
real a(n, n)
do j = 1, n
  do i = j + 1, n
    a(i, j) = a(j, i)
  end do
end do
