// flags: -Xms128m -Xmx128m
package pauses;

import java.util.HashMap;
import java.util.Map;

/** A large cache whose entries are replaced: old objects point at young ones, and the old generation fills. */
public class Cache {
    record Entry(int version, int[] data) {}

    public static void main(String[] args) {
        int size = 400_000;
        Map<Integer, Entry> cache = new HashMap<>();
        long replaced = 0;
        int key = 1;
        for (int version = 0; version < 3_000_000; version++) {
            key = (int) ((key * 48271L) % Integer.MAX_VALUE);
            Entry old = cache.put(key % size, new Entry(version, new int[key % 24]));
            if (old != null) replaced += old.version() + old.data().length;
        }
        System.out.println(replaced);
    }
}
