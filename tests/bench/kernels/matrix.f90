! A product of matrices, by way of a function for each element.
program product
  integer, parameter :: n = 200
  double precision a(n, n), b(n, n), total, element
  do j = 1, n
    do i = 1, n
      a(i, j) = i + j
      b(i, j) = i - j
    end do
  end do
  total = 0
  do j = 1, n
    do i = 1, n
      total = total + element(a, b, n, i, j)
    end do
  end do
  print *, total
end

double precision function element(a, b, n, i, j)
  double precision a(n, n), b(n, n)
  element = 0
  do k = 1, n
    element = element + a(i, k)*b(k, j)
  end do
end
