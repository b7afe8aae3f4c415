! List-directed input that leaves values out, text, and input that may fail.
program input
  implicit none
  integer :: a, b, c, v(4), status, total, i, m(2, 2)
  real :: x
  real, allocatable :: h(:)
  character(len=6) :: word, words(2)
  character(len=20) :: line
  a = 1; b = 2; c = 3; v = 9; m = 7
  read *, a, b, c
  print *, a, b, c
  read *, a, b, c
  print *, a, b, c
  read *, v
  print *, v
  read *, (v(i), i=1, 4)
  print *, v
  read *, m(:, 2)
  print *, m
  allocate (h(2))
  read *, h
  print *, h
  words = 'same'
  read *, word, x, words
  print *, '[', word, ']', x, words
  read '(a)', line
  print *, '[', line, ']'
  read (*, '(a8)') word
  print *, '[', word, ']'
  read (*, '(a)') word(2:3)
  print *, '[', word, ']'
  read (*, *)
  read (*, *, iostat=status) a
  print *, status > 0
  total = 0
  do
    read (*, *, end=10) a
    total = total + a
  end do
10 print *, total
  flush (6)
end program
