! Both sides name v, but never the same element.
integer v(100)
v(1:n) = v(n + 1:2 * n)
v(1:99:2) = v(100:2:-2)
