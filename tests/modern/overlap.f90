! Array assignments whose two sides may overlap.
program overlap
  implicit none
  integer :: v(10), a(4, 4), w(0:9), i, j, k, n, list(3)
  n = 5
  k = 2
  call fresh(); v(2:10) = v(1:9); print *, v
  call fresh(); v(1:9) = v(2:10); print *, v
  call fresh(); v(2:9) = v(1:8) + v(3:10); print *, v
  call fresh(); v = v(10:1:-1); print *, v
  call fresh(); v(1:n) = v(n + 1:2 * n); print *, v
  call fresh(); v(2:n + 1) = v(n + 1:2 * n); print *, v
  call fresh(); v(n + 1:2 * n) = v(2:n + 1); print *, v
  call fresh(); v(1:9:2) = v(10:2:-2); print *, v
  call fresh(); v(3:9:2) = v(1:7:2); print *, v
  call fresh(); v(10:2:-1) = v(9:1:-1); print *, v
  call fresh(); v(9:1:-1) = v(10:2:-1); print *, v
  call fresh(); v(1:7:3) = v(2:6:2); print *, v
  call fresh(); v(k:k + 4) = v(n:n + 4); print *, v
  call fresh(); v(n:n + 4) = v(k:k + 4); print *, v
  call fresh(); v(1:9:k) = v(1:9:k) * v(3); print *, v
  call fresh(); v = v + sum(v); print *, v
  call fresh(); v = cshift(v, 3); print *, v
  call fresh(); v(list) = v(1:3); print *, v
  call fresh(); v(list) = v(list) + 1; print *, v
  call fresh(); w(1:) = w(:8); print *, w
  call fresh(); where (v(1:9) > 3) v(2:10) = -v(1:9); print *, v
  call fresh(); where (v(2:10) > 3) v(2:10) = -v(1:9); print *, v
  call fresh(); a = transpose(a); print *, a
  call fresh(); a(2:4, 1:3) = a(1:3, 2:4); print *, a
  call fresh(); a(1:3, 2:4) = a(2:4, 1:3); print *, a
  call fresh(); a(2:4, 2:4) = a(1:3, 2:4) + a(2:4, 1:3); print *, a
  call fresh(); a(2:3, 2:4) = a(3:4, 2:4) + a(1:2, 1:3); print *, a
  call fresh(); a(k, :) = a(:, 3); print *, a
  call fresh(); a(k, 2:4) = a(n - 3, 1:3); print *, a
  call fresh(); a(k, :) = sum(a, dim=1); print *, a
  call fresh(); a(:, k) = sum(a, dim=1); print *, a
  call fresh(); a = matmul(a, a); print *, a
  call fresh(); forall (i=2:10) v(i) = v(i - 1); print *, v
  call fresh(); forall (i=1:9) v(i) = v(i + 1); print *, v
  call fresh(); forall (i=9:1:-1) v(i) = v(i + 1); print *, v
  call fresh(); forall (i=1:4) a(i, 1) = a(5 - i, 2); print *, a
  call fresh(); forall (i=1:4, j=1:4) a(i, j) = a(j, i); print *, a
  call fresh(); forall (i=2:4) a(i, list(i - 1)) = a(i - 1, list(i - 1)); print *, a
  call fresh(); forall (i=1:3) a(i, :) = a(i + 1, 4:1:-1); print *, a
  call fresh()
  forall (i=1:3)
    forall (j=i:3) a(j + 1, i + 1) = a(j, i)
  end forall
  print *, a
contains
  subroutine fresh()
    integer :: m
    v = [(m, m=1, 10)]
    w = v
    a = reshape([(m, m=1, 16)], [4, 4])
    list = [3, 3, 2]
    list(2) = 1
  end subroutine
end program
