-- Opens a page in headless Chromium, and asks it questions.
local json = require "dkjson"
local lfs = require "lfs"
local List = require "pl.List"
local utils = require "pl.utils"

local M = {}

local FLAGS = {
  "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
  "--disable-component-update", "--disable-sync", "--enable-logging=stderr", "--virtual-time-budget=5000",
}

-- It runs after the page's own scripts, and leaves its answer in the document for Chromium to print.
local PROBE = [[<script>addEventListener("load", async () => {
  const all = selector => [...document.querySelectorAll(selector)];
  const texts = selector => all(selector).map(node => node.textContent);
  const settle = () => new Promise(resolve => setTimeout(resolve));
  const value = await (async () => { %s })();
  const requests = performance.getEntriesByType("resource").map(entry => entry.name);
  document.title = "answer " + encodeURIComponent(JSON.stringify({ value, requests }));
});</script>]]

---Raises an error if the page writes to the console or makes a request. What its policy blocks shows on the console.
---@param sandbox spec.Sandbox
---@param name string of the page
---@param script string the body of an async function, which can use `all`, `texts` and `settle`
---@param width? integer of the window
---@return any value that the script returns
function M.ask(sandbox, name, script, width)
  local page = sandbox:write("probed.html", assert(utils.readfile(sandbox:path(name))) .. PROBE:format(script))
  local words = List { "chromium", "--user-data-dir=" .. sandbox:path "profile" }:extend(FLAGS)
  if lfs.attributes("/proc/self", "uid") == 0 then words:append "--no-sandbox" end -- it refuses to start otherwise
  local outcome = sandbox:run(words, { ("--window-size=%d,900"):format(width or 1200), "--dump-dom", page })
  local complaint = outcome.stderr:match "[^\n]*:CONSOLE[^\n]*"
  local encoded = outcome.stdout:match "<title>answer ([^<]*)"
  if complaint or not encoded then error(complaint or ("the page gave no answer: " .. outcome.stderr), 2) end
  local answer = json.decode(require "pl.url".unquote(encoded)) --[[@as table]]
  if answer.requests[1] then error("the page asked for " .. answer.requests[1], 2) end
  return answer.value
end

return M
