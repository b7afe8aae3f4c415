// -p ssapre
results (none)
if k > 0 goto O
x = a + b
if j > 0 goto M
a = a * 3
M: print x
goto E
O: a = a * 5
E: y = a + b
print y
