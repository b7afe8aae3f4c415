-- A partial sum of the harmonic series.
local total, k = 0.0, 1.0
while k <= 30000000.0 do
    total = total + 1.0 / k
    k = k + 1.0
end
print(total)
