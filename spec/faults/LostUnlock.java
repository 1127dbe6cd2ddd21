import java.util.concurrent.locks.ReentrantLock;

/** A stack overflow skips an unlock that is not in a finally block, and the next thread waits for ever. */
public class LostUnlock {
    static final ReentrantLock lock = new ReentrantLock();

    static int depth(int level) {
        return level == 0 ? 0 : 1 + depth(level - 1); // culprit
    }

    static void update(int levels) {
        lock.lock();
        depth(levels);
        lock.unlock();
    }

    static void updateSafely(int levels) {
        lock.lock();
        try {
            depth(levels);
        } finally {
            lock.unlock();
        }
    }

    public static void main(String[] args) throws Exception {
        try {
            if (args.length > 0) updateSafely(10_000_000);
            else update(10_000_000);
        } catch (StackOverflowError e) {
            System.out.println("too deep");
        }
        Thread next = new Thread(() -> update(1), "next");
        next.start();
        next.join();
    }
}
