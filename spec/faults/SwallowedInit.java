import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** The heap runs out in a static initialiser, in a task whose result nobody reads. Only a later use fails. */
public class SwallowedInit {
    static final List<byte[]> uploads = new ArrayList<>();

    static class Table {
        static final long[] VALUES = new long[512 * 1024];
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 200; i++) uploads.add(new byte[64 * 1024]); // culprit
        if (args.length > 0) uploads.clear();
        ExecutorService pool = Executors.newSingleThreadExecutor();
        pool.submit(() -> Table.VALUES.length);
        pool.shutdown();
        pool.awaitTermination(1, TimeUnit.MINUTES);
        uploads.clear();
        System.out.println(Table.VALUES.length);
    }
}
