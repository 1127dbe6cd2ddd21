import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;

/** A pooled buffer is not released when its request turns out to be bad, so the pool grows chunk by chunk. */
public class PooledBuffers {
    static void handle(int request, boolean fixed) {
        ByteBuf buffer = PooledByteBufAllocator.DEFAULT.directBuffer(64 * 1024); // culprit
        buffer.writeInt(request);
        boolean isBad = request % 2 == 1;
        if (isBad && !fixed) return;
        buffer.release();
    }

    public static void main(String[] args) {
        for (int i = 0; i < 10_000; i++) handle(i, args.length > 0);
    }
}
