// jars: eclipse-jdt-core
package programs;

import static support.Show.show;

import java.io.PrintWriter;
import org.eclipse.jdt.core.compiler.batch.BatchCompiler;
import support.SampleProject;

/** Eclipse's compiler builds a project on several threads, and reports an error. */
public class Ecj {
    static boolean compile(String... arguments) {
        return BatchCompiler.compile(arguments, new PrintWriter(System.out), new PrintWriter(System.err), null);
    }

    public static void main(String[] args) throws Exception {
        show("compiled", compile(SampleProject.write("-17", "-g", "-proc:none", "-cp", "src")));
        SampleProject.showResult();
        show("compiled", compile("-17", "-proc:none", "-cp", "src", SampleProject.writeFaulty()));
    }
}
