// jars: junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-platform-launcher
// jars: junit-platform-engine junit-platform-commons opentest4j apiguardian-api univocity-parsers
package programs;

import static org.junit.jupiter.api.Assertions.*;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static support.Show.show;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5 finds its engine as a service and runs nested, parameterised and dynamic tests. */
public class JUnit5 {
    static class Cases {
        @Test
        void writesAFile(@TempDir Path folder) throws Exception {
            assertEquals(2, Files.size(Files.writeString(folder.resolve("f"), "ab")));
        }

        @Test
        void failsTwice() {
            assertAll(() -> assertEquals(1, 2), () -> assertThrows(IllegalStateException.class, () -> {}));
        }

        @ParameterizedTest
        @CsvSource({"eden, 4", "survivor, 8", "old, 4"})
        void measures(String word, int length) {
            assertEquals(length, word.length());
        }

        @TestFactory
        Stream<DynamicTest> generated() {
            return IntStream.range(0, 20).mapToObj(n -> DynamicTest.dynamicTest("n = " + n, () -> assertNotEquals(13, n)));
        }

        @Nested
        class Inner {
            @RepeatedTest(2)
            void onAnotherThread() {
                assertTimeoutPreemptively(Duration.ofMinutes(1), () -> Thread.sleep(1));
            }
        }
    }

    public static void main(String[] args) {
        var request = LauncherDiscoveryRequestBuilder.request().selectors(selectClass(Cases.class)).build();
        LauncherFactory.create().execute(request, new TestExecutionListener() {
            @Override
            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                show(test.getDisplayName(), result);
            }
        });
    }
}
