import java.util.concurrent.locks.LockSupport;

/** Takes stacks and native blocks in turn, touching neither, and prints the bytes that it got of each. */
public class Greedy {
    static final long SIZE = 32 << 20;

    public static void main(String[] args) throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        var unsafe = (sun.misc.Unsafe) field.get(null);
        long blocks = 0, stacks = 0;
        for (boolean gets = true; gets; ) {
            gets = false;
            try {
                unsafe.allocateMemory(SIZE);
                blocks += SIZE;
                gets = true;
            } catch (OutOfMemoryError refused) {}
            try {
                Thread thread = new Thread(null, LockSupport::park, "parked", SIZE);
                thread.setDaemon(true);
                thread.start();
                stacks += SIZE;
                gets = true;
            } catch (OutOfMemoryError refused) {}
        }
        byte[] heapStillGrows = new byte[(int) SIZE * 2];
        System.out.println("got " + blocks + " " + stacks);
    }
}
