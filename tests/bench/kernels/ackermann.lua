-- Ackermann's function, which does little but call.
local function a(row, column)
    if row < 1 then return column + 1 end
    local inner = 1
    if column >= 1 then inner = a(row, column - 1) end
    return (a(row - 1, inner))
end
print(a(3, 10))
