import java.lang.management.*;
import java.util.*;

/** Defines classes, keeps the first thousands of them, and prints how many there have been at each full collection. */
public class Thresholds extends ClassLoader {
    public static void main(String[] args) throws Exception {
        byte[] file = Thresholds.class.getResourceAsStream("Tiny00000.class").readAllBytes();
        GarbageCollectorMXBean full = ManagementFactory.getGarbageCollectorMXBeans().get(1);
        List<Class<?>> held = new ArrayList<>();
        int[] counts = new int[10];
        for (int count = 0, seen = 0; seen < counts.length; count++) {
            held.add(new Thresholds().defineClass(null, file, 0, file.length));
            if (full.getCollectionCount() == seen) continue;
            counts[seen++] = count;
            if (seen > 3) held.clear();
        }
        for (int count : counts) System.out.println(count);
    }
}
