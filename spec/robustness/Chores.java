import java.io.*;
import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.management.*;
import java.lang.ref.*;
import java.lang.reflect.*;
import java.nio.*;
import java.nio.file.*;
import java.util.*;
import java.util.function.*;
import java.util.zip.*;

/** Each chore goes down paths on which the VM itself allocates or calls Java. */
public class Chores {
    @Retention(RetentionPolicy.RUNTIME) @interface Mark { String value(); }
    interface Shape { default String name() { return "shape"; } }
    static class Base implements Shape { static final int[][] GRID = new int[2][3]; }
    @Mark("leaf") public static class Leaf extends Base implements Cloneable {
        public long field;
        public Leaf() {}
        public Object twin(int a, double b) throws Exception { return clone(); }
    }
    static class Broken { static int value = Integer.parseInt("x"); }
    static class Mortal { @Override protected void finalize() { new StringBuilder("bye").reverse(); } }
    record Pair(int left, String right) {}

    static byte[] bytesOf(String name) throws IOException {
        try (InputStream in = Chores.class.getResourceAsStream(name + ".class")) { return in.readAllBytes(); }
    }

    static class Copier extends ClassLoader {
        Copier() { super(null); }

        @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
            try {
                byte[] bytes = bytesOf(name);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) { throw new ClassNotFoundException(name, e); }
        }
    }

    static Object loading() throws Exception {
        Class<?> leaf = Class.forName("Chores$Leaf", true, new Copier());
        MethodHandles.lookup().defineHiddenClass(bytesOf("Chores$Base"), true);
        return List.of(Array.newInstance(leaf, 1, 1), new Leaf().name().intern(), leaf.getNestHost());
    }

    static Object dynamic() {
        int captured = Objects.hash(1);
        Supplier<String> lambda = () -> "n=" + captured;
        return lambda.get() + new Pair(1, "a");
    }

    static Object handles() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        lookup.findVarHandle(Leaf.class, "field", long.class).getAndAdd(new Leaf(), 1L);
        return lookup.findVirtual(Leaf.class, "twin", MethodType.methodType(Object.class, int.class, double.class))
            .invoke(new Leaf(), 1, 2f);
    }

    static Object reflection() throws Exception {
        Leaf leaf = Leaf.class.getConstructor().newInstance();
        Method twin = Leaf.class.getMethod("twin", int.class, double.class);
        return List.of(twin.invoke(leaf, 1, 2), twin.getParameters(), Leaf.class.getField("field").get(leaf),
            Chores.class.getDeclaredClasses(), Pair.class.getRecordComponents(), new Object() {}.getClass().getEnclosingMethod(),
            Leaf.class.getInterfaces(), Leaf.class.getAnnotation(Mark.class).value());
    }

    static Object exceptions() {
        List<Object> all = new ArrayList<>();
        int[] none = null;
        for (int i = 0; i < 7; i++) {
            try {
                all.add(switch (i) {
                    case 0 -> none[0];
                    case 1 -> (String) (Object) all;
                    case 2 -> 1 / (i - 2);
                    case 3 -> new int[-i];
                    case 4, 5 -> Broken.value;
                    default -> Class.forName("Missing");
                });
            } catch (Exception | LinkageError e) {
                e.printStackTrace(new PrintWriter(new StringWriter()));
            }
        }
        StackWalker.getInstance().forEach(new Consumer<Object>() { public void accept(Object frame) { all.add(frame.toString()); } });
        return all;
    }

    static Object threads() throws Exception {
        Thread thread = new Thread("chore") {
            @Override public synchronized void run() { throw new IllegalStateException(Thread.getAllStackTraces().toString()); }
        };
        thread.start();
        thread.interrupt();
        thread.join(1000);
        return ManagementFactory.getThreadMXBean().dumpAllThreads(true, true);
    }

    static Object references() throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object kept = List.of(new WeakReference<>(new Mortal(), queue), new PhantomReference<>(new Object(), queue));
        Cleaner.create().register(new Object(), new Thread());
        ByteBuffer.allocateDirect(100).putLong(1);
        ByteBuffer.allocateDirect(5000);
        System.gc();
        System.runFinalization();
        queue.remove(10);
        return kept;
    }

    static Object natives() throws Exception {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) { out.write(Files.readAllBytes(Path.of("Chores.java"))); }
        try {
            new FileInputStream("missing");
        } catch (FileNotFoundException expected) {
            packed.write(0);
        }
        return List.of(new File(".").list(), new File(".").getCanonicalPath(), System.getenv(), java.net.InetAddress.getLoopbackAddress(),
            ManagementFactory.getMemoryMXBean().getHeapMemoryUsage());
    }

    static Object perform(String chore) throws Throwable {
        switch (chore) {
            case "loading": return loading();
            case "dynamic": return dynamic();
            case "handles": return handles();
            case "reflection": return reflection();
            case "exceptions": return exceptions();
            case "threads": return threads();
            case "references": return references();
            default: return natives();
        }
    }

    static int skips;

    /** Goes to the end of the stack, and tries the chore on the way back, once `skips` frames are free, until it fits. */
    static void atEachDepth(String chore) throws Throwable {
        try {
            atEachDepth(chore);
        } catch (StackOverflowError overflow) {
            if (skips-- > 0) throw overflow;
            perform(chore);
        }
    }

    static int deepest;

    /** Does the chore below so many frames, of which the last `wide` are 8 bytes larger than the others. */
    static void below(int frames, int wide, String chore) throws Throwable {
        if (frames > wide) {
            deepest++;
            below(frames - 1, wide, chore);
        } else {
            belowWide(frames, wide, chore);
        }
    }

    static void belowWide(int frames, int wide, String chore) throws Throwable {
        int left = frames - 1;
        if (left >= 0) belowWide(left, wide, chore);
        else perform(chore);
    }

    /** Does the chore with the heap full but for a few bytes. */
    static void inFullHeap(String chore, int room) throws Throwable {
        byte[] reserve = new byte[room];
        Object[] chain = null;
        for (int size = 1 << 16; size > 0; size >>= 4) {
            try {
                while (true) {
                    Object[] link = new Object[size];
                    link[0] = chain;
                    chain = link;
                }
            } catch (OutOfMemoryError full) {
                continue;
            }
        }
        reserve = null;
        perform(chore);
    }

    static int stillWorks() { return new StringBuilder().append(6 * 7).toString().length(); }
}
