! Each element needs the one above it, and the one on its left.
real a(0:n, 0:n)
do j = 1, n
  do i = 1, n
    a(i, j) = a(i - 1, j) + a(i, j - 1)
  end do
end do
