import java.lang.management.*;
import java.nio.ByteBuffer;
import java.util.Scanner;

public class HugeBuffer {
    static long direct() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .mapToLong(BufferPoolMXBean::getMemoryUsed).sum() >> 20;
    }

    public static void main(String[] args) throws InterruptedException {
        ByteBuffer buffer = ByteBuffer.allocateDirect(1024 * 1024 * 1024);
        System.out.println("held: " + direct() + " MB");
        new Scanner(System.in).next();
        buffer = null;
        System.gc();
        while (direct() > 0) Thread.sleep(1);
        System.out.println("released");
    }
}
