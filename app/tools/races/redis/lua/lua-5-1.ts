// Redis has Lua 5.1, in which every number is a double. fengari has Lua 5.3 with integers of 32 bits, which a time in
// milliseconds overflows. So every number that a script can get hold of is made a float.

const TOKEN =
  /(?:--)?\[(=*)\[.*?\]\1\]|--[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.\.|\.?\d(?:[eE][+-]|[\w.])*|\w+/gs;

export const withFloatLiterals = (source: string) =>
  source.replace(TOKEN, (token) => (/^\d+$/.test(token) ? `${token}.0` : token));

/** Is given Redis's own libraries and a function that is told of any name that they lack. It leaves `environment`. */
export const PRELUDE = `
  local libraries, onMissing = ...
  local function float(convert)
    return function(...)
      local number = convert(...)
      return number and number + 0.0
    end
  end
  math.floor, math.ceil = float(math.floor), float(math.ceil)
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

  local globals = { tonumber = float(tonumber), unpack = table.unpack }
  for name in ('assert error ipairs math next pairs pcall rawequal rawget rawset select setmetatable getmetatable string table tostring type xpcall'):gmatch('%S+') do
    globals[name] = _G[name]
  end
  for name, library in pairs(libraries) do
    globals[name] = setmetatable(library, { __index = function(_, field) return onMissing(name .. '.' .. field) end })
  end
  setmetatable(globals, { __index = function(_, name) return onMissing(name) end })
  environment = setmetatable({}, {
    __index = globals,
    __newindex = function() error('Attempt to modify a readonly table', 2) end,
  })
`;
