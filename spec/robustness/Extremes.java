import java.io.*;
import java.util.*;
import java.util.concurrent.locks.LockSupport;

/** Builds something very large, and keeps it. */
public class Extremes {
    static class Node { Node next; }
    static class Held { long[] load = new long[64]; }
    static Node head;
    static Object deepest;

    static void list(int length) {
        for (int i = 0; i < length; i++) {
            Node node = new Node();
            node.next = head;
            head = node;
        }
    }

    static void threads(int count) {
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(null, () -> {
                Held held = new Held();
                while (held != null) LockSupport.park();
            }, "parked", 256 << 10);
            thread.setDaemon(true);
            thread.start();
        }
        Thread.yield();
    }

    /** Makes Class1, Class2... and Face1, Face2... Each extends the one before, and each class has a field and a face. */
    static class Levels extends ClassLoader {
        static void name(DataOutputStream out, String name, int index) throws IOException {
            out.writeByte(1);
            out.writeUTF(name);
            out.writeByte(7);
            out.writeShort(index);
        }

        @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
            boolean isFace = name.startsWith("Face");
            int level = Integer.parseInt(name.substring(isFace ? 4 : 5));
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (DataOutputStream out = new DataOutputStream(bytes)) {
                out.writeLong(0xCAFEBABE00000034L);
                out.writeShort(8);
                name(out, name, 1);
                name(out, isFace || level == 1 ? "java/lang/Object" : "Class" + (level - 1), 3);
                name(out, isFace && level == 1 ? "java/io/Serializable" : "Face" + (isFace ? level - 1 : level), 5);
                out.writeByte(1);
                out.writeUTF("Ljava/lang/Object;");
                int[] rest = isFace ? new int[] {0x601, 2, 4, 1, 6, 0, 0, 0} : new int[] {1, 2, 4, 1, 6, 1, 1, 1, 7, 0, 0, 0};
                for (int each : rest) out.writeShort(each);
            } catch (IOException e) { throw new ClassNotFoundException(name, e); }
            return defineClass(name, bytes.toByteArray(), 0, bytes.size());
        }
    }

    static void hierarchy(int depth) throws Exception {
        Levels loader = new Levels();
        Class<?> last = null;
        for (int level = 1; level <= depth; level++) last = loader.loadClass("Class" + level);
        java.lang.reflect.Field unsafe = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        deepest = ((sun.misc.Unsafe) unsafe.get(null)).allocateInstance(last);
        for (Class<?> each = last; each != Object.class; each = each.getSuperclass()) {
            each.getDeclaredFields()[0].set(each.cast(deepest), new Held());
        }
    }

    static void lazily(int depth) throws Exception { Class.forName("Class" + depth, true, new Levels()); }

    public static void main(String[] args) throws Exception {
        Extremes.class.getDeclaredMethod(args[0], int.class).invoke(null, Integer.parseInt(args[1]));
        System.gc();
        System.out.println("built");
    }
}
