import static org.objectweb.asm.Opcodes.*;

import java.lang.management.*;
import java.util.*;
import java.util.function.ObjIntConsumer;
import org.objectweb.asm.*;

/** Prints the bytes of metaspace and of class space that a linked class takes, when it has much of one thing. */
public class Prices extends ClassLoader {
    static final int CLASSES = 200;
    static final String[] INTERFACES = {"java/util/List", "java/util/Deque", "java/lang/Runnable", "java/io/Closeable"};
    static final Map<String, MemoryPoolMXBean> pools = new HashMap<>();
    static final List<Prices> kept = new ArrayList<>();

    static MethodVisitor method(ClassWriter writer, int access, String name, String... thrown) {
        MethodVisitor code = writer.visitMethod(access, name, "()V", null, thrown);
        code.visitMaxs(1, 1);
        return code;
    }

    static void guarded(ClassWriter writer, int number) {
        MethodVisitor code = method(writer, ACC_STATIC, "m" + number);
        Label start = new Label(), end = new Label();
        code.visitTryCatchBlock(start, end, end, null);
        code.visitLabel(start);
        for (int i = 0; i < 100; i++) code.visitInsn(NOP);
        code.visitInsn(RETURN);
        code.visitLabel(end);
        code.visitInsn(ATHROW);
    }

    static long[] measure(int count, ObjIntConsumer<ClassWriter> part, String... interfaces) {
        Prices loader = new Prices();
        MemoryPoolMXBean all = pools.get("Metaspace"), classes = pools.get("Compressed Class Space");
        long[] prices = {};
        for (int round = 0; round < 2; round++) { // the first loads what this code needs
            long before = all.getUsage().getUsed(), classesBefore = classes.getUsage().getUsed();
            for (int i = 0; i < (round == 0 ? 1 : CLASSES); i++) {
                ClassWriter writer = new ClassWriter(0);
                writer.visit(V1_5, ACC_ABSTRACT, "C" + round + i, null, "java/lang/Object", interfaces);
                for (int j = 0; j < count; j++) part.accept(writer, j);
                byte[] file = writer.toByteArray();
                loader.defineClass(null, file, 0, file.length).getConstructors(); // which links it
            }
            prices = new long[] {all.getUsage().getUsed() - before, classes.getUsage().getUsed() - classesBefore};
        }
        kept.add(loader);
        return prices;
    }

    static void show(long[] prices) {
        for (long price : prices) System.out.println(price / CLASSES);
    }

    public static void main(String[] args) {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) pools.put(pool.getName(), pool);
        show(measure(0, null));
        show(measure(0, null, "java/lang/Runnable", "java/io/Closeable"));
        show(measure(1, (writer, i) -> method(writer, ACC_STATIC, "<clinit>").visitInsn(RETURN)));
        show(measure(8, (writer, i) -> writer.visitField(0, "f" + i, "I", null, null)));
        show(measure(50, (writer, i) -> method(writer, ACC_PUBLIC, "m" + i).visitInsn(RETURN)));
        show(measure(50, (writer, i) -> writer.visitMethod(ACC_ABSTRACT, "m" + i, "()V", null, INTERFACES)));
        show(measure(20, Prices::guarded));
        show(measure(100, (writer, i) -> writer.newConst(i)));
        show(measure(100, (writer, i) -> writer.newConst("s" + i)));
        show(measure(100, (writer, i) -> writer.newClass("K" + i)));
        show(measure(100, (writer, i) -> writer.newField("K", "f" + i, "I")));
        show(measure(100, (writer, i) -> writer.newMethod("K", "m" + i, "()V", i % 2 == 0)));
    }
}
