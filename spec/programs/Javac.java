package programs;

import static support.Show.show;

import javax.tools.JavaCompiler;
import javax.tools.ToolProvider;
import support.SampleProject;

/** javac builds a project, and reports an error. */
public class Javac {
    public static void main(String[] args) throws Exception {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        show("exit code", javac.run(null, null, null, SampleProject.write("-g", "-Xlint:all", "-proc:none")));
        SampleProject.showResult();
        show("exit code", javac.run(null, null, null, SampleProject.writeFaulty()));
    }
}
