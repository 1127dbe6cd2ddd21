local Bracket = require "moonjar.explore.bracket"

describe("the search for a least limit", function()
  local MOST = 40

  it("finds each answer from each guess, and soon from a near one", function()
    for answer = 1, MOST do
      for guess = 0, MOST + 1 do
        local asked, count = {}, 0
        local found = Bracket.new(0, MOST, guess):follow(function(at)
          if not asked[at] then asked[at], count = true, count + 1 end
          return at >= answer
        end)
        assert.equal(answer, found.passes)
        local is_near = guess > 0 and guess < MOST and (guess == answer or guess == answer - 1)
        assert.is_true(count <= (is_near and 2 or 12), ("%d trials from %d to %d"):format(count, guess, answer))
      end
    end
  end)

  it("foresees the guess, its neighbours and then the likelier turns, past what is known", function()
    local bracket = Bracket.new(0, MOST, 20)
    assert.same({ 20, 19, 21 }, bracket:foresee(function() end, 3))
    assert.same({ 17, 18 }, bracket:foresee(function(at) return at >= 19 or nil end, 2))
    assert.same({}, bracket:foresee(function(at) return at >= 20 end, 2))
  end)
end)
