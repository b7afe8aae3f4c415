-- The spigot of Rabinowitz and Wagon, which gives the digits of pi four at a time.
local terms, rest, held, total = 14000, {}, 0, 0
for i = 1, terms do rest[i] = 2000 end
for n = terms, 14, -14 do
    local carry = 0
    for i = n, 1, -1 do
        carry = carry * i + rest[i] * 10000
        rest[i] = carry % (2 * i - 1)
        carry = carry // (2 * i - 1)
    end
    total = total + held + carry // 10000
    held = carry % 10000
end
print(total)
