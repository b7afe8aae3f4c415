! A transpose goes down the columns of one matrix and across those of the other.
real a(n, n), b(n, n)
do j = 1, n
  do i = 1, n
    b(i, j) = a(j, i)
  end do
end do
