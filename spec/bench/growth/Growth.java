package growth;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** Makes many of one kind of thing, keeps them through collections, and lets them go. */
public class Growth {
    public static class Plugin {}

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static final List<Object> kept = new ArrayList<>();

    static void classes(int count) throws Exception {
        byte[] bytes = Growth.class.getResourceAsStream("Growth$Plugin.class").readAllBytes();
        for (int i = 0; i < count; i++) kept.add(new Loader().define(bytes).getConstructor().newInstance());
    }

    static void threads(int count) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(count);
        List<Thread> threads = new ArrayList<>();
        Runnable body = () -> {
            started.countDown();
            try {
                started.await();
                Thread.sleep(1);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        };
        for (int i = 0; i < count; i++) threads.add(new Thread(null, body, "waiter", 256 << 10));
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
    }

    static void jarEntries(int count) throws IOException {
        File jar = new File("entries.jar");
        try (JarOutputStream out = new JarOutputStream(new java.io.BufferedOutputStream(new FileOutputStream(jar)))) {
            for (int i = 0; i < count; i++) {
                out.putNextEntry(new JarEntry("entry" + i));
                out.write(i);
            }
        }
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toURI().toURL()}, null)) {
            for (int i = 0; i < count; i++) {
                try (InputStream in = loader.getResourceAsStream("entry" + i)) {
                    kept.add(in.read());
                }
            }
        }
        jar.delete();
    }

    static Object make(String kind, int i) {
        return switch (kind) {
            case "objects" -> new int[] {i};
            case "weak" -> new WeakReference<>(i % 2 == 0 ? kept : new Object());
            case "interned" -> Integer.toString(i).intern();
            case "direct" -> ByteBuffer.allocateDirect(64);
            default -> throw new IllegalArgumentException(kind);
        };
    }

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "classes" -> classes(count);
            case "threads" -> threads(count);
            case "entries" -> jarEntries(count);
            default -> {
                for (int i = 0; i < count; i++) kept.add(make(args[0], i));
            }
        }
        System.gc();
        kept.clear();
        System.gc();
    }
}
