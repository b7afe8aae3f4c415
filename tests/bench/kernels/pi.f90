! The spigot of Rabinowitz and Wagon, which gives the digits of pi four at a time.
program spigot
  integer, parameter :: terms = 14000
  integer*8 rest(terms), carry, held, total
  do i = 1, terms
    rest(i) = 2000
  end do
  held = 0
  total = 0
  do n = terms, 14, -14
    carry = 0
    do i = n, 1, -1
      carry = carry*i + rest(i)*10000
      rest(i) = mod(carry, 2_8*i - 1)
      carry = carry/(2*i - 1)
    end do
    total = total + held + carry/10000
    held = mod(carry, 10000_8)
  end do
  print *, total
end
