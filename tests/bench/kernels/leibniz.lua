-- Leibniz's series for a quarter of pi, in double precision.
local sign, k, total = 1.0, 1.0, 0.0
for _ = 1, 20000000 do
    total = total + sign / k
    sign = -sign
    k = k + 2.0
end
print(total)
