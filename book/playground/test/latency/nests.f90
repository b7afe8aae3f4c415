integer a(n, n), b(n), s, t
s = n * 2 + t
do i = 2, n
  do j = 1, n
    t = a(i, j) * b(j) + 1 * n
    if (t > s) s = t - a(i - 1, j)
    a(i, j) = t + b(j) * 2
  end do
end do
s = s + b(1)
do i = 2, n
  do j = 1, n
    t = a(i, j) * b(j) + 2 * n
    if (t > s) s = t - a(i - 1, j)
    a(i, j) = t + b(j) * 3
  end do
end do
s = s + b(2)
do i = 2, n
  do j = 1, n
    t = a(i, j) * b(j) + 3 * n
    if (t > s) s = t - a(i - 1, j)
    a(i, j) = t + b(j) * 4
  end do
end do
s = s + b(3)
do i = 2, n
  do j = 1, n
    t = a(i, j) * b(j) + 4 * n
    if (t > s) s = t - a(i - 1, j)
    a(i, j) = t + b(j) * 5
  end do
end do
s = s + b(4)
do i = 2, n
  do j = 1, n
    t = a(i, j) * b(j) + 5 * n
    if (t > s) s = t - a(i - 1, j)
    a(i, j) = t + b(j) * 6
  end do
end do
s = s + b(5)
do i = 2, n
  do j = 1, n
    t = a(i, j) * b(j) + 6 * n
    if (t > s) s = t - a(i - 1, j)
    a(i, j) = t + b(j) * 7
  end do
end do
s = s + b(6)
