! The rarer intrinsics, and intrinsics as arguments.
program models
  implicit none
  intrinsic sin, dsqrt, atan2
  real :: x(5) = [0.0, 1.0, -3.75, 1e-30, 6.02e23]
  double precision :: d = 0.1d0
  integer :: i = -77, j = 1234567, k, bits(3) = [12, 10, 6], grid(2, 3)
  integer(8) :: wide = -5
  print *, exponent(x), fraction(x)
  print *, spacing(x), rrspacing(x)
  print *, nearest(x(2:), 1.0), nearest(d, -2.0), scale(x, 3), set_exponent(x(2:), 2)
  print *, exponent(d), fraction(d), spacing(d), rrspacing(d)
  print '(4f10.5)', bessel_j0(d), bessel_j1(d), bessel_y0(d), bessel_y1(x(2))
  do k = 0, 32, 8
    print *, dshiftl(i, j, k), dshiftr(i, j, k), maskl(k), maskr(k), maskr(2 * k, 8)
  end do
  print *, merge_bits(i, j, 255), bge(i, j), bgt(j, i), ble(i, i), blt(wide, 1_8)
  print *, iall(bits), iany(bits), iparity(bits), parity(bits > 7), parity(bits > 0)
  call mvbits(j, 4, 12, i, 20)
  print *, i
  print *, unpack(bits, [.true., .false., .true., .true.], -1)
  grid = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  print *, cshift(grid, [1, -1], 2), eoshift(grid, [1, 0, -1], 9)
  print *, rand(), rand(0), irand(), irand(1), irand(42)
  call srand(7)
  print *, rand(), irand()
  print '(3f10.5)', applied(sin, 0.5), twice(dsqrt, d), both(atan2)
  print *, maxloc([1, 3, 3], back=.true.), findloc([1, 2, 1], 1, dim=1, back=.true.), xor(5, 3)
  call passing(bump2)
  k = 1
  call bump(k)
  print *, k, erf(2.0)
contains
  real function applied(f, y)
    real, external :: f
    real :: y
    applied = f(y)
  end function
  double precision function twice(f, y)
    double precision, external :: f
    double precision :: y
    twice = f(f(y))
  end function
  real function both(f)
    real, external :: f
    both = f(1.0, 2.0)
  end function
  subroutine passing(f)
    call f(4)
  end subroutine
  subroutine bump2(n)
    integer :: n
    print *, n + 2
  end subroutine
  subroutine bump(n)
    integer, value :: n
    n = n + 1
    print *, n
  end subroutine
  real function erf(y)
    real :: y
    erf = y + gamma(y)
  end function
end program
