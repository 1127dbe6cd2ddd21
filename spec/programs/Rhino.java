// jars: rhino
package programs;

import static support.Show.attempt;

import org.mozilla.javascript.Context;
import org.mozilla.javascript.Scriptable;

/** Rhino runs one script in its interpreter, and again compiled to class files. */
public class Rhino {
    static final String SCRIPT = """
        function Heap(limit) { this.limit = limit; this.blocks = []; }
        Heap.prototype.allocate = function (size) {
            if (size > this.limit) throw new RangeError('no room for ' + size);
            this.limit -= size;
            this.blocks.push(size);
        };
        var heap = new Heap(100000), failure;
        try {
            for (var i = 1; ; i++) heap.allocate(i * 7 % 61);
        } catch (e) {
            failure = e.message;
        }
        function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
        var sorted = new java.util.TreeSet(java.util.Arrays.asList('old eden survivor'.split(/\\s+/)));
        var task = new java.util.concurrent.Callable({ call: () => 'called from Java' });
        JSON.stringify({
            failure: failure, biggest: heap.blocks.sort((a, b) => b - a).slice(0, 3), fibonacci: fibonacci(18),
            sorted: String(sorted), task: String(task.call()), third: (1 / 3).toFixed(5), epoch: new Date(0),
        });
        """;

    public static void main(String[] args) {
        for (int level : new int[] {-1, 9}) {
            try (Context context = Context.enter()) {
                context.setLanguageVersion(Context.VERSION_ES6);
                context.setOptimizationLevel(level);
                Scriptable scope = context.initStandardObjects();
                attempt("level " + level, () -> context.evaluateString(scope, SCRIPT, "heap.js", 1, null));
                attempt("error", () -> context.evaluateString(scope, "\nheap.free()", "error.js", 1, null));
            }
        }
    }
}
