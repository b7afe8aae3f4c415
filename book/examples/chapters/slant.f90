! Each element needs one from the row above and the column to its right.
real b(n, n)
do i = 2, n
  do j = 1, n - 1
    b(i, j) = b(i - 1, j + 1)
  end do
end do
