import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;

/**
 * Reachability SEED ROUNDS rewires a graph at random, and keeps a model of it in ints, which no collector touches.
 * All that the model reaches must be intact at any time. After a full collection all else must be gone, loaders
 * included, and its references queued. Several threads do the rewiring, and another holds the roots meanwhile.
 */
public class Reachability {
    static final int EDGES = 3, ROOTS = 16, THREADS = 3, STEPS = 500, NONE = -1;

    /** Each subclass keeps its edges where the collector has to look in another way. */
    public abstract static class Vertex {
        int id;
        long[] load;
        /** Never a way to reach anything. */
        Reference<Vertex> glimpse;
        public abstract Object get(int edge);
        public abstract void set(int edge, Object to);
    }

    static class InFields extends Vertex {
        Object a, b, c;
        public Object get(int edge) { return edge == 0 ? a : edge == 1 ? b : c; }
        public void set(int edge, Object to) { if (edge == 0) a = to; else if (edge == 1) b = to; else c = to; }
    }

    /** Its edges lie on different cards, and are written by arraycopy. */
    static class InArray extends Vertex {
        final Object[] slots = new Object[EDGES * 150];
        public Object get(int edge) { return slots[edge * 150]; }
        public void set(int edge, Object to) { System.arraycopy(new Object[] {to}, 0, slots, edge * 150, 1); }
    }

    /** Its edges are written by Unsafe. */
    static class InAtomics extends Vertex {
        final java.util.concurrent.atomic.AtomicReferenceArray<Object> slots = new java.util.concurrent.atomic.AtomicReferenceArray<>(EDGES);
        public Object get(int edge) { return slots.get(edge); }
        public void set(int edge, Object to) { slots.getAndSet(edge, to); }
    }

    /** Each has a class and a loader of its own, which only it keeps alive. */
    public static class InStatics extends Vertex {
        static Object a, b, c;
        public Object get(int edge) { return edge == 0 ? a : edge == 1 ? b : c; }
        public void set(int edge, Object to) { if (edge == 0) a = to; else if (edge == 1) b = to; else c = to; }
    }

    static class Loader extends ClassLoader {
        Vertex make() throws Exception {
            byte[] bytes = getResourceAsStream("Reachability$InStatics.class").readAllBytes();
            return (Vertex) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    /** A root on another thread's stack. */
    static class Keeper extends Thread {
        final SynchronousQueue<Object[]> box = new SynchronousQueue<>();

        @Override public void run() {
            try {
                while (true) box.put(box.take());
            } catch (InterruptedException end) {
                return;
            }
        }
    }

    static Random random;
    static Object[] roots = new Object[ROOTS];
    static final int[] rootIds = new int[ROOTS];
    static final List<int[]> edges = new ArrayList<>();
    static final Map<Integer, Reference<Vertex>> watched = new TreeMap<>();
    static final Map<Integer, Reference<Class<?>>> classes = new TreeMap<>();
    static final ReferenceQueue<Vertex> cleared = new ReferenceQueue<>();
    /** Whether soft references are being made. Only a shortage is sure to clear them. */
    static boolean soft;

    static void require(boolean holds, String what, int id) {
        if (!holds) throw new AssertionError("vertex " + id + " " + what);
    }

    static Vertex create() throws Exception {
        int kind = random.nextInt(100);
        Vertex vertex = kind < 70 ? new InFields() : kind < 85 ? new InArray() : kind < 99 ? new InAtomics() : new Loader().make();
        vertex.id = edges.size();
        vertex.load = new long[random.nextInt(200) == 0 ? 9000 : random.nextInt(20)];
        Arrays.fill(vertex.load, vertex.id);
        edges.add(new int[] {NONE, NONE, NONE, random.nextInt(4) == 0 ? System.identityHashCode(vertex) : 0});
        watched.put(vertex.id, soft && random.nextInt(8) == 0 ? new SoftReference<>(vertex, cleared)
            : random.nextBoolean() ? new WeakReference<>(vertex, cleared) : new PhantomReference<>(vertex, cleared));
        if (vertex.getClass().getClassLoader() instanceof Loader) classes.put(vertex.id, new WeakReference<>(vertex.getClass()));
        return vertex;
    }

    static Vertex wander() {
        Vertex at = (Vertex) roots[random.nextInt(ROOTS)];
        for (int i = random.nextInt(8); at != null && i > 0; i--) {
            if (at.get(random.nextInt(EDGES)) instanceof Vertex next) at = next;
        }
        return at;
    }

    static synchronized void rewire() throws Exception {
        Vertex from = wander(), to = random.nextInt(3) > 0 ? create() : random.nextInt(4) > 0 ? wander() : null;
        int id = to == null ? NONE : to.id, edge = random.nextInt(EDGES), root = random.nextInt(ROOTS);
        if (from == null || random.nextInt(200) == 0) {
            roots[root] = to;
            rootIds[root] = id;
            return;
        }
        if (to != null && edges.get(id)[edge] == NONE) link(to, edge, (Vertex) from.get(edge));
        link(from, edge, to);
        from.glimpse = new WeakReference<>(wander());
    }

    static void rewireInThreads() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        Callable<Void> task = () -> {
            for (int i = 0; i < STEPS; i++) {
                rewire();
                if (i % 50 == 0) Thread.yield();
            }
            return null;
        };
        List<Future<Void>> results = pool.invokeAll(Collections.nCopies(THREADS, task));
        pool.shutdown();
        for (Future<Void> result : results) result.get();
    }

    static void link(Vertex from, int edge, Vertex to) {
        from.set(edge, to);
        edges.get(from.id)[edge] = to == null ? NONE : to.id;
    }

    /** Walks the graph and the model together, and returns what they reach. */
    static BitSet compare() {
        BitSet reached = new BitSet();
        Deque<Vertex> queue = new ArrayDeque<>();
        for (int i = 0; i < ROOTS; i++) visit(roots[i], rootIds[i], reached, queue);
        while (!queue.isEmpty()) {
            Vertex vertex = queue.remove();
            int[] model = edges.get(vertex.id);
            for (long each : vertex.load) require(each == vertex.id, "is damaged", vertex.id);
            require(model[EDGES] == 0 || model[EDGES] == System.identityHashCode(vertex), "has another hash", vertex.id);
            require(watched.get(vertex.id).refersTo(vertex), "was cleared while alive", vertex.id);
            for (int i = 0; i < EDGES; i++) visit(vertex.get(i), model[i], reached, queue);
        }
        return reached;
    }

    static void visit(Object found, int id, BitSet reached, Deque<Vertex> queue) {
        require(id == (found == null ? NONE : ((Vertex) found).id), "is not where it was put", id);
        if (found == null || reached.get(id)) return;
        reached.set(id);
        queue.add((Vertex) found);
    }

    static void collectWhileKeptBy(Keeper keeper) throws InterruptedException {
        keeper.box.put(roots);
        roots = null;
        try {
            if (soft) roots = new Object[(int) (Runtime.getRuntime().maxMemory() / 4)];
            System.gc();
        } catch (OutOfMemoryError shortage) {
            soft = false;
        }
        roots = keeper.box.take();
        BitSet reached = compare();
        classes.forEach((id, type) -> require(reached.get(id) != type.refersTo(null), "and its class parted", id));
        Set<Reference<?>> awaited = new HashSet<>();
        watched.keySet().removeIf(id -> {
            require(reached.get(id) || watched.get(id).refersTo(null), "outlived a full collection", id);
            return !reached.get(id) && awaited.add(watched.get(id));
        });
        while (!awaited.isEmpty()) require(awaited.remove(cleared.remove()), "was queued twice, or alive", NONE);
    }

    public static void main(String[] args) throws Exception {
        random = new Random(Long.parseLong(args[0]));
        Arrays.fill(rootIds, NONE);
        Keeper keeper = new Keeper();
        keeper.setDaemon(true);
        keeper.start();
        for (int round = 0; round < Integer.parseInt(args[1]); round++) {
            soft |= round % 5 == 3;
            rewireInThreads();
            compare();
            if (round % 5 == 2 || round % 5 == 4) collectWhileKeptBy(keeper);
        }
        System.out.println(edges.size() + " made, " + watched.size() + " alive");
    }
}
