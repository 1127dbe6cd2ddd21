package workloads;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Monitors, locks and atomics on one thread, so that the time is their own and not the scheduler's. */
public class Locks {
    final Lock lock = new ReentrantLock();
    final AtomicLong tickets = new AtomicLong();
    final ConcurrentHashMap<Integer, Integer> recent = new ConcurrentHashMap<>();
    long total;

    synchronized void add(long amount) {
        total += amount;
    }

    void step(int i) {
        add(tickets.incrementAndGet());
        synchronized (tickets) {
            add(i);
        }
        lock.lock();
        try {
            total ^= tickets.compareAndSet(i, 0) ? 1 : 2;
        } finally {
            lock.unlock();
        }
        recent.put(i & 63, i & 127);
    }

    public static void main(String[] args) {
        Locks locks = new Locks();
        for (int i = 0; i < 700_000; i++) locks.step(i);
        System.out.println(locks.total + locks.recent.get(7));
    }
}
