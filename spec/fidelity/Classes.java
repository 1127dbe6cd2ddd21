import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** Defines classes of one kind, in one loader or in a loader each, and prints how many fitted. */
public class Classes extends ClassLoader {
    public static void main(String[] args) throws Exception {
        boolean isProxy = args[0].equals("Proxy"), isShared = args[1].equals("shared");
        String name = isProxy ? "Tiny00000" : args[0].concat("00000");
        String file = new String(Classes.class.getResourceAsStream(name.concat(".class")).readAllBytes(),
            StandardCharsets.ISO_8859_1);
        List<Class<?>> held = new ArrayList<>();
        Classes loader = new Classes();
        System.out.flush();
        try {
            for (int i = 10000; ; i++) {
                if (!isShared) loader = new Classes();
                byte[] bytes = file.replace("00000", Integer.toString(i)).getBytes(StandardCharsets.ISO_8859_1);
                held.add(isProxy ? loader.proxyClass() : loader.defineClass(null, bytes, 0, bytes.length));
            }
        } catch (OutOfMemoryError e) {
            System.out.println(held.size());
        }
    }

    @SuppressWarnings("deprecation")
    Class<?> proxyClass() {
        return Proxy.getProxyClass(this, Runnable.class, AutoCloseable.class);
    }
}

class Tiny00000 {}

class Usual00000 implements Comparable<Usual00000>, Runnable {
    static final String NAME = "usual";
    static int made;
    private final List<String> words = new ArrayList<>();
    private final Map<String, Integer> counts = new HashMap<>();
    private long total;

    void add(String line) {
        for (String word : line.trim().split(" ")) {
            words.add(word);
            counts.put(word, counts.getOrDefault(word, 0) + 1);
            total += word.length();
        }
    }

    double mean() {
        return words.isEmpty() ? 0 : (double) total / words.size();
    }

    @Override
    public void run() {
        try {
            add(System.getProperty(NAME));
        } catch (RuntimeException e) {
            throw new IllegalStateException("no words", e);
        } finally {
            made++;
        }
    }

    @Override
    public int compareTo(Usual00000 other) {
        return Double.compare(mean(), other.mean());
    }

    @Override
    public String toString() {
        return new StringBuilder(NAME).append(words).append(total).toString();
    }
}
