import java.nio.ByteBuffer;

/** A direct buffer's memory goes only when a collection finds the buffer dead, and nothing here causes one. */
public class DirectChurn {
    public static void main(String[] args) {
        ByteBuffer reused = args.length > 0 ? ByteBuffer.allocateDirect(1 << 20) : null;
        for (int i = 0; i < 200; i++) {
            ByteBuffer buffer = reused != null ? reused.clear() : ByteBuffer.allocateDirect(1 << 20); // culprit
            buffer.putInt(i);
        }
    }
}
