import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** Reads are queued for a segment's lock holder to record, and a slow compute holds that lock. */
public class BlockedCache {
    static final Cache<String, String> cache = CacheBuilder.newBuilder().maximumSize(100).concurrencyLevel(1).build();
    static final CountDownLatch started = new CountDownLatch(1);
    static final Semaphore answer = new Semaphore(0);

    static String fetch() {
        started.countDown();
        answer.acquireUninterruptibly();
        return "slow";
    }

    public static void main(String[] args) throws Exception {
        cache.put("hot", "value");
        Runnable insideTheLock = () -> cache.asMap().compute("cold", (key, old) -> fetch());
        Runnable outsideTheLock = () -> cache.put("cold", fetch());
        new Thread(args.length > 0 ? outsideTheLock : insideTheLock).start();
        started.await();
        try {
            for (int i = 0; i < 1_000_000; i++) cache.getIfPresent("hot"); // culprit
        } finally {
            answer.release();
        }
    }
}
