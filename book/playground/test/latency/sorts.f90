! Two sorts and a search.
key = mod(17 * n + 3, 101)
do i = 1, n
  k(i) = mod(i * 7919, 101)
  m(i) = k(i)
end do

do i = n - 1, 1, -1
  do j = 1, i
    if (k(j) > k(j + 1)) then
      item = k(j)
      k(j) = k(j + 1)
      k(j + 1) = item
    end if
  end do
end do

do i = 2, n
  item = m(i)
  j = i - 1
  do while (j >= 1)
    if (m(j) <= item) exit
    m(j + 1) = m(j)
    j = j - 1
  end do
  m(j + 1) = item
end do

low = 1
last = n
do while (low <= last)
  mid = (low + last) / 2
  if (k(mid) < key) then
    low = mid + 1
  else if (k(mid) > key) then
    last = mid - 1
  else
    print *, 'found at', mid
    exit
  end if
end do

misses = 0
norm = 0
do i = 1, n
  if (k(i) /= m(i)) misses = misses + 1
  norm = norm + k(i) * k(i)
end do
print *, misses, norm
print *, k(1), k(n)
