import java.util.*;

/** A program with something of everything for a script to get hold of. */
public class Playground {
    static List<Object> kept = new ArrayList<>();
    static long[] numbers = new long[4];
    static Playground latest;
    Playground next;
    String name = "n";
    Object any = this;
    double weight;

    static Object echo(Object value) { return value; }
    static Object run(java.util.function.Supplier<Object> supplier) { return supplier.get(); }

    synchronized int work(int round, Playground other) {
        int[] scratch = new int[round % 50];
        next = other.next == null ? other : null;
        numbers[round & 3] += scratch.length;
        if (round % 7 == 0) kept.add(this);
        if (kept.size() > 50) kept.clear();
        try {
            return round / (round % 5);
        } catch (ArithmeticException e) {
            return java.nio.ByteBuffer.allocateDirect(8).capacity();
        }
    }

    static void loop() {
        for (int round = 0; round < 2000; round++) {
            Playground fresh = new Playground();
            fresh.work(round, latest == null ? fresh : latest);
            latest = fresh;
            if (round % 100 == 0) Thread.yield();
        }
    }

    public static void main(String[] args) throws Exception {
        Thread second = new Thread("second") { @Override public void run() { loop(); } };
        second.start();
        loop();
        second.join();
    }
}
