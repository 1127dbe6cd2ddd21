-- Finds the name that a misspelt one was meant to be.
local M = {}

---The fewest insertions, deletions, changes and swaps of neighbours that turn one word into the other.
---@param a string
---@param b string
---@param limit integer
---@return integer distance or `limit`, as soon as it cannot be less
local function distance(a, b, limit)
  local before, previous = {}, {}
  for j = 0, #b do previous[j] = j end
  for i = 1, #a do
    local row, least = { [0] = i }, i
    for j = 1, #b do
      local changed = previous[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1)
      row[j] = math.min(previous[j] + 1, row[j - 1] + 1, changed)
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], before[j - 2] + 1)
      end
      least = math.min(least, row[j])
    end
    if least >= limit then return limit end
    before, previous = previous, row
  end
  return previous[#b]
end

---The closest of the names, whatever its case, if one is close.
---@param word string
---@param names string[]
---@param most_edits? integer by default, about a third of the word
---@return string?
function M.nearest(word, names, most_edits)
  local best, least = nil, (most_edits or math.min(#word - 1, math.max(1, (#word + 1) // 3))) + 1
  for _, name in ipairs(names) do
    local edits = math.abs(#name - #word) < least and distance(word:lower(), name:lower(), least) or least
    if edits < least then best, least = name, edits end
  end
  return best
end

---The end of a message about a misspelt word.
---@param word string
---@param names string[]
---@return string? hint nil if no name is close
function M.hint(word, names)
  local name = M.nearest(word, names)
  return name and ("; did you mean %s?"):format(name)
end

return M
