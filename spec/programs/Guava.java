// jars: guava
package programs;

import static support.Show.show;

import com.google.common.base.Splitter;
import com.google.common.cache.*;
import com.google.common.collect.*;
import com.google.common.eventbus.EventBus;
import com.google.common.eventbus.Subscribe;
import com.google.common.hash.*;
import com.google.common.primitives.UnsignedBytes;
import com.google.common.reflect.TypeToken;
import com.google.common.util.concurrent.*;
import java.util.*;
import java.util.concurrent.Executors;

/** Guava's collections, caches, hashing, futures and event bus. */
public class Guava {
    @Subscribe
    public void on(Number event) {
        show("event", event);
    }

    static void caches() {
        LoadingCache<Integer, String> cache = CacheBuilder.newBuilder().maximumSize(200).recordStats()
            .build(CacheLoader.from(key -> Integer.toBinaryString(key)));
        Random random = new Random(5);
        for (int i = 0; i < 20_000; i++) cache.getUnchecked(random.nextInt(400));
        show("cache", cache.stats().hitCount(), cache.stats().evictionCount());
        Cache<String, Object> weak = CacheBuilder.newBuilder().weakValues().build();
        weak.put("key", new Object());
        System.gc();
        show("weak value", weak.getIfPresent("key"));
    }

    public static void main(String[] args) throws Exception {
        List<String> words = Splitter.on(' ').splitToList("to copy or to compact that is the choice to make");
        show("collections", Multisets.copyHighestCountFirst(TreeMultiset.create(words)), Multimaps.index(words, String::length),
            Collections2.orderedPermutations(words.subList(0, 7)).stream().mapToInt(List::hashCode).sum());
        BloomFilter<Integer> filter = BloomFilter.create(Funnels.integerFunnel(), 5000);
        for (int i = 0; i < 5000; i++) filter.put(i);
        show("hashing", filter.approximateElementCount(), Hashing.farmHashFingerprint64().hashBytes(new byte[100]),
            UnsignedBytes.lexicographicalComparator().compare(new byte[20], new byte[21]));
        caches();

        ListeningExecutorService pool = MoreExecutors.listeningDecorator(Executors.newFixedThreadPool(3));
        show("futures", Futures.allAsList(Lists.transform(words, word -> pool.submit(word::length))).get());
        pool.shutdown();
        EventBus bus = new EventBus();
        bus.register(new Guava());
        bus.post(42);
        show("types", new TypeToken<ArrayList<int[]>>() {}.getSupertype(Iterable.class));
    }
}
