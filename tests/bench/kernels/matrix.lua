-- A product of matrices, by way of a function for each element.
local function element(a, b, n, i, j)
    local sum = 0.0
    for k = 1, n do sum = sum + a[i + (k - 1) * n] * b[k + (j - 1) * n] end
    return sum
end
local n, a, b, total = 200, {}, {}, 0.0
for j = 1, n do
    for i = 1, n do
        a[i + (j - 1) * n] = i + j + 0.0
        b[i + (j - 1) * n] = i - j + 0.0
    end
end
for j = 1, n do
    for i = 1, n do total = total + element(a, b, n, i, j) end
end
print(total)
