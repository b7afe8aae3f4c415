! Automatic arrays whose bounds use operators that the machine lacks.
program bounds
  call fill(3, 5)
  call fill(-2, 4)
end program

subroutine fill(m, n)
  integer :: a(max(m, 1)), b(min(m, n):n), c(2**n), d(modulo(m, n))
  a = 1; b = 2; c = 3; d = 4
  print *, sum(a), sum(b), sum(c), sum(d)
end subroutine
