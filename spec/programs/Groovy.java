// jars: groovy-all
// stress: 2003
package programs;

import static support.Show.attempt;
import static support.Show.show;

import groovy.lang.GroovyShell;

/** Groovy compiles and runs scripts with closures, traits, builders and changes to a metaclass. */
public class Groovy {
    static final String SCRIPT = """
        import groovy.transform.*

        trait Sized { abstract int getBytes(); String describe() { "${bytes} bytes" } }
        @Canonical class Block implements Sized { String owner; int bytes }
        class Echo { def methodMissing(String name, args) { "$name(${args.join(', ')})" } }

        def blocks = (1..300).collect { new Block("owner${it % 4}", it * 37 % 101) }
        println blocks.groupBy { it.owner }.collectEntries { owner, list -> [owner, list*.bytes.sum()] }
        println blocks.max { it.bytes }.with { "$it has ${describe()}" }

        def fibonacci
        fibonacci = { n -> n < 2 ? n as BigInteger : fibonacci(n - 1) + fibonacci(n - 2) }.memoize()
        println fibonacci(90)

        Integer.metaClass.getKilobytes = { -> delegate * 1024 }
        println([3.kilobytes, new Echo().anything(1, 'two'), ('a=1, b=22' =~ /\\d+/).collect(), 1 / 8])

        def text = new StringWriter()
        new groovy.xml.MarkupBuilder(text).heap { blocks.take(2).each { b -> block(size: b.bytes, b.owner) } }
        text.toString()
        """;

    public static void main(String[] args) {
        GroovyShell shell = new GroovyShell();
        show("result", shell.evaluate(SCRIPT, "Blocks.groovy"));
        attempt("power assert", () -> shell.evaluate("def list = [1, 2]; assert list.sum() == 4"));
    }
}
