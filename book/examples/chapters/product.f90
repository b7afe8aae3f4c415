! The product of two matrices, as a textbook writes it.
real a(n, n), b(n, n), c(n, n)
do i = 1, n
  do j = 1, n
    c(i, j) = 0
    do k = 1, n
      c(i, j) = c(i, j) + a(i, k)*b(k, j)
    end do
  end do
end do
