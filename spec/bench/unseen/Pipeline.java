package unseen;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;

/** Futures on a pool of threads, some of which fail. */
public class Pipeline {
    public static void main(String[] args) {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        ConcurrentHashMap<Integer, LongAdder> totals = new ConcurrentHashMap<>();
        for (int batch = 0; batch < 100; batch++) {
            List<CompletableFuture<Void>> futures = new ArrayList<>();
            for (int i = 0; i < 1000; i++) {
                int input = i;
                futures.add(CompletableFuture.supplyAsync(() -> 1000 / (input % 50), pool)
                    .exceptionally(failure -> -1)
                    .thenAccept(value -> totals.computeIfAbsent(input % 8, key -> new LongAdder()).add(value)));
            }
            futures.forEach(CompletableFuture::join);
        }
        pool.shutdown();
        System.out.println(totals);
    }
}
