// jars: junit4 hamcrest
package programs;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.junit.Assert.*;
import static support.Show.show;

import java.io.IOException;
import java.util.List;
import org.junit.*;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.*;
import org.junit.runner.notification.Failure;
import org.junit.runners.Parameterized;

/** JUnit 4 runs tests that pass, fail, time out and are skipped. */
public class JUnit4 {
    public static class Basics {
        @Rule public final TemporaryFolder folder = new TemporaryFolder();

        @BeforeClass public static void start() { show("before the class"); }
        @Test public void usesARule() throws IOException { assertTrue(folder.newFile().exists()); }
        @Test(expected = ArithmeticException.class) public void throwsAsExpected() { Math.floorDiv(1, 0); }
        @Test public void comparesText() { assertEquals("old generation", "young generation"); }
        @Test public void matches() { assertThat(List.of(1, 2), contains(1, 3)); }
        @Test(timeout = 50) public void hangs() throws InterruptedException { Thread.currentThread().join(); }
        @Test @Ignore public void skipped() { fail(); }
    }

    @RunWith(Parameterized.class)
    public static class Squares {
        @Parameterized.Parameter(0) public int root;
        @Parameterized.Parameter(1) public int square;

        @Parameterized.Parameters(name = "{0} squared")
        public static Object[][] cases() { return new Object[][] {{2, 4}, {3, 9}, {4, 15}}; }

        @Test public void squares() { assertEquals(square, root * root); }
    }

    public static void main(String[] args) {
        Result result = JUnitCore.runClasses(Basics.class, Squares.class);
        show("run, failed, skipped", result.getRunCount(), result.getFailureCount(), result.getIgnoreCount());
        for (Failure failure : result.getFailures()) show(failure.getTestHeader(), failure.getException());
    }
}
