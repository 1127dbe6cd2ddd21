-- A call names its target in text until it first runs. Static calls are then fixed, and virtual ones are not.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Zoo {
    public static void main(String[] args) {
      for (Animal animal : new Animal[] { new Dog(), new Cat() }) {
        animal.speak();
        Keeper.feed(animal);
      }
      if (args.length > 0) Vet.visit();
    }
  }

  class Animal { void speak() {} }
  class Dog extends Animal { void speak() {} }
  class Cat extends Animal { void speak() {} }
  class Vet { static void visit() {} }

  class Keeper {
    static void feed(Animal animal) {}
    static void feed(Dog dog) {}
  }]]

local vm <close> = moonjar.new { java = java }
local calls, opcode, loaded = {}, nil, {}
vm:on("class_load", function(e) loaded[e.class] = true end)
vm:on("instruction", { class = "Zoo" }, function(e) opcode = e.opcode end)
for _, method in ipairs { "speak", "feed" } do
  vm:on("enter", { method = method }, function(e)
    calls[#calls + 1] = {
      pc = e.frame.caller.pc, instruction = opcode, object = vm:inspect(e.frame.locals[0]).class,
      runs = ("%s.%s%s"):format(e.class, method, e.frame.descriptor),
    }
  end)
end
vm:start "Zoo"
local before = vm:constants "Zoo"
vm:run()

print [[
A class file holds no addresses. An instruction gives the number of an entry in the constant pool, which
spells out a class, a name and a type. Its first use looks that up, and the entry then points straight
at the method. These are Zoo's entries for methods:
]]
local rows, direct = {}, {}
for i, constant in ipairs(vm:constants "Zoo") do
  if constant.kind == "Methodref" then
    direct[constant.value:match "[^:(]*"] = constant.resolved
    rows[#rows + 1] = {
      entry = constant.index, names = constant.value, ["before main"] = before[i].resolved and "direct" or "symbolic",
      after = constant.resolved and "direct" or "symbolic",
    }
    assert.is_false(before[i].resolved)
  end
end
moonjar.table(rows, { "entry", "names", "before main", "after" })

print [[

The call of Vet.visit never ran, so it was never linked, and Vet was not even loaded.

The loop runs animal.speak() and Keeper.feed(animal), for a Dog and then a Cat:
]]
moonjar.table(calls, { "pc", "instruction", "object", "runs" })
print [[

One invokevirtual runs two methods: the object's own class decides, at each call. The invokestatic always
runs the same one. There is a feed(Dog), but javac chose among the overloads by the declared type.]]

assert.is_true(direct["Animal.speak"] and direct["Keeper.feed"])
assert.is_false(direct["Vet.visit"])
assert.is_nil(loaded.Vet)
assert.same({ "Dog.speak()V", "Keeper.feed(LAnimal;)V", "Cat.speak()V", "Keeper.feed(LAnimal;)V" },
  require "pl.tablex".imap(function(call) return call.runs end, calls))
