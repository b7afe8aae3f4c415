! Only a run can know which elements are assigned.
real a(n)
integer k(n)
do i = 1, n
  a(k(i)) = a(i) + 1
end do
