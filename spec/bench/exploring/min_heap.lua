-- moonjar min_heap.lua [OPTION...] -cp PATH CLASS [ARG...]
-- Prints the least heap of a program that is given as to `java`, in megabytes.
local lfs = require "lfs"
local List = require "pl.List"
local moonjar = require "moonjar"

local words = List(table.move(arg, 1, #arg, 1, {}))
local main = words:index "-cp" + 2
local options = { flags = { table.unpack(words, 1, main - 1) }, cwd = lfs.currentdir() }
print(assert(moonjar.min_heap(options, table.unpack(words, main))) >> 20)
