! What is read lies beyond all that is assigned.
real a(100)
do i = 1, 10
  do j = 1, 10
    a(i + j) = a(i + 30)
  end do
end do
