! The loop that first comes to mind for shifted.f90.
integer v(5)
do i = 1, 4
  v(i + 1) = v(i)
end do
