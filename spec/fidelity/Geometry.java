import java.lang.management.*;
import java.util.TreeSet;

/** Prints the sizes and names of the heap's parts. */
public class Geometry {
    public static void main(String[] args) {
        Runtime runtime = Runtime.getRuntime();
        long total = runtime.totalMemory(), max = runtime.maxMemory();
        TreeSet<String> lines = new TreeSet<>();
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() != MemoryType.HEAP) continue;
            MemoryUsage usage = pool.getUsage();
            lines.add(String.join(" ", pool.getName(), Long.toString(usage.getInit()), Long.toString(usage.getMax()),
                String.join(",", pool.getMemoryManagerNames())));
        }
        var options = ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class);
        for (String name : "InitialHeapSize MaxHeapSize MaxNewSize UseSerialGC".split(" "))
            lines.add(String.join(" ", name, options.getVMOption(name).getValue()));
        for (String line : lines) System.out.println(line);
        System.out.println(total);
        System.out.println(max);
    }
}
