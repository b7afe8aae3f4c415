! A nest whose outer loop carries its only dependence.
real a(0:9, 0:9, 0:9)
do k = 1, 8
  do j = 1, 8
    do i = 1, 8
      a(i, j, k) = a(i + 1, j, k - 1)
    end do
  end do
end do
