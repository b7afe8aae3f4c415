! Fibonacci numbers by double recursion, with every argument passed by reference.
program numbers
  integer fib
  print *, fib(34)
end

recursive integer function fib(n) result(value)
  value = n
  if (n >= 2) value = fib(n - 1) + fib(n - 2)
end
