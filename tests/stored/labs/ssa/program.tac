inputs b, n, row
results (none)
  1. sum = 0
  2. i = 0
  3. best = b
  4. if i > n goto 14
  5. u = row[i]
  6. if u <= best goto 10
  7. best = u
  8. u = 5
  9. goto 11
 10. u = best - u
 11. sum = sum + u
 12. i = i + 1
 13. goto 4
 14. print sum, best
