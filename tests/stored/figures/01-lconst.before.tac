inputs (none)
results x
  1. x = 2 * 3
