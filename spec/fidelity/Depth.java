/** Prints how deep frames of several shapes can go, in main and then in another thread. */
public class Depth implements Runnable {
    static int depth;

    static void bare() {
        depth++;
        bare();
    }

    long wide(long a, double b, Object c, int d) {
        long e = a + d, f = e + depth++;
        return e + f * wide(e, b, c, d);
    }

    synchronized void locked() {
        depth++;
        locked();
    }

    @Override
    public void run() {
        for (int shape = 0; shape < 3; shape++) {
            depth = 0;
            try {
                if (shape == 0) bare();
                if (shape == 1) wide(0, 0, null, 0);
                locked();
            } catch (StackOverflowError e) {
                System.out.println(depth);
            }
        }
    }

    public static void main(String[] args) {
        new Depth().run();
        new Thread(new Depth()).start();
    }
}
