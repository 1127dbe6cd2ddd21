// jars: caffeine
package programs;

import static java.util.concurrent.TimeUnit.SECONDS;
import static support.Show.show;

import com.github.benmanes.caffeine.cache.*;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import support.Await;

/** Caffeine evicts by size under several threads, by time, and when the collector clears a value. */
public class CaffeineCache {
    public static void main(String[] args) throws Exception {
        LoadingCache<Integer, Long> squares = Caffeine.newBuilder().maximumSize(500).recordStats().build(n -> (long) n * n);
        long sum = IntStream.range(0, 30_000).parallel().mapToLong(i -> squares.get(i * 31 % (i % 3 == 0 ? 5000 : 300))).sum();
        Await.until(() -> {
            squares.cleanUp();
            return squares.estimatedSize() <= 500;
        });
        show("by size", sum, squares.stats().requestCount(), squares.stats().evictionCount() > 0);

        AtomicLong clock = new AtomicLong();
        Cache<String, String> timed = Caffeine.newBuilder().expireAfterWrite(10, SECONDS).ticker(clock::get).executor(Runnable::run)
            .<String, String>removalListener((key, value, cause) -> show("removed", key, cause)).build();
        timed.put("early", "a");
        clock.addAndGet(SECONDS.toNanos(6));
        timed.put("late", "b");
        clock.addAndGet(SECONDS.toNanos(6));
        timed.cleanUp();
        show("by time", timed.asMap());

        Cache<String, Object> weak = Caffeine.newBuilder().weakValues().build();
        weak.put("key", new Object());
        System.gc();
        show("by collection", weak.getIfPresent("key"));
    }
}
