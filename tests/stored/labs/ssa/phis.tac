inputs e, last
results (none)
  1. i_1 = 1
  2. i_2 = phi(B1: i_1, B3: i_3)
  3. v_1 = phi(B1: 2, B3: u_1)
  4. u_1 = phi(B1: e, B3: v_1)
  5. if i_2 > last goto 9
  6. print u_1
  7. i_3 = i_2 + 1
  8. goto 2
  9. print u_1, v_1
