! Kinds that are asked for, and statements that start like others.
program declarations
  integer, parameter :: wp = selected_real_kind(p=15, r=307), wide = selected_int_kind(r=10)
  real(wp), parameter :: eps = epsilon(eps)
  integer(wide) :: k
  k = 1
  print *, eps, k, selected_real_kind(r=38), selected_real_kind(r=30, p=3), selected_real_kind(6, r=38)
  print *, selected_int_kind(2), selected_int_kind(4), selected_int_kind(5), selected_int_kind(39)
  print *, selected_real_kind(33), selected_real_kind(34), selected_real_kind(6, 5000), selected_real_kind(40, 5000)
  x = -2.5
  print *, aint(x, 8), anint(x, kind=8), anint(dble(x), 4), atan(x, 2.0)
  write (*, *) (k + 1) == 2
  if_one: if (k == 2) then
    print *, 'then'
  else if_one
    print *, 'else'
  end if if_one
end
