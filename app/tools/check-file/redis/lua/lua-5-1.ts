// Redis has Lua 5.1, in which every number is a double. fengari has Lua 5.3 with integers of 32 bits, which a time in
// milliseconds overflows. So every number that a script can get hold of is made a float.

const TOKEN =
  /(?:--)?\[(=*)\[.*?\]\1\]|--[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.\.|\.?\d(?:[eE][+-]|[\w.])*|\w+/gs;

export const withFloatLiterals = (source: string) =>
  source.replace(TOKEN, (token) => (/^(\d+|0x[\da-f]+)$/i.test(token) ? `${BigInt(token)}.0` : token));

/** As C's "%.14g", with which Lua writes a number. A time in microseconds thus loses its last digits. */
export function numberText(number: number): string {
  const [digits, exponent = '0'] = number.toExponential(13).split('e');
  const power = Number(exponent);
  if (power >= -4 && power < 14) return String(Number(number.toPrecision(14)));
  return `${Number(digits)}e${power < 0 ? '-' : '+'}${String(Math.abs(power)).padStart(2, '0')}`;
}

/** It receives Redis's own libraries, and a function to call for any missing name. It defines `environment`. */
export const PRELUDE = `
  local libraries, onMissing = ...
  local function number(value, base)
    local found
    if not base or base == 10 then found = tonumber(value)
    elseif base == 16 then found = tonumber('0x' .. value:gsub('^0[xX]', '') .. '.0')
    else found = onMissing('tonumber with the base ' .. base) end
    return found and found + 0.0
  end
  for _, name in ipairs { 'floor', 'ceil', 'abs', 'max', 'min' } do
    local own = math[name]
    math[name] = function(...)
      local values = table.pack(...)
      for at = 1, values.n do values[at] = number(values[at]) end
      return own(table.unpack(values, 1, values.n)) + 0.0
    end
  end
  math.pow = function(base, exponent) return base ^ exponent end
  table.getn = function(list) return #list end

  -- Its %d drops a fraction, and takes a number of any size.
  local format = string.format
  function string.format(pattern, ...)
    local values, at = table.pack(...), 0
    pattern = string.gsub(pattern, '%%([-+ #%d.]*)(.)', function(flags, kind)
      if kind ~= '%' then at = at + 1 end
      if kind ~= 'd' and kind ~= 'i' then return end
      values[at] = math.modf(values[at])
      return '%' .. flags .. '.0f'
    end)
    return format(pattern, table.unpack(values, 1, values.n))
  end

  local globals = { tonumber = number, unpack = table.unpack }
  for name in ('assert error ipairs next pairs pcall rawequal rawget rawset select setmetatable getmetatable tostring type xpcall'):gmatch('%S+') do
    globals[name] = _G[name]
  end
  libraries.math, libraries.string, libraries.table = math, string, table
  for name, library in pairs(libraries) do
    globals[name] = setmetatable(library, { __index = function(_, field) return onMissing(name .. '.' .. field) end })
  end
  setmetatable(globals, { __index = function(_, name) return onMissing(name) end })
  environment = setmetatable({}, {
    __index = globals,
    __newindex = function() error('Attempt to modify a readonly table', 2) end,
  })
`;
