package generated;

import static org.objectweb.asm.Opcodes.*;

import generated.Values.Callee;
import java.nio.file.*;
import java.util.*;
import org.objectweb.asm.*;
import org.objectweb.asm.tree.MethodNode;

/** Generator FOLDER SEED COUNT writes the programs P1 to P{count}, in bytecode that javac would never write. */
public class Generator {
    public static void main(String[] args) throws Exception {
        Path folder = Files.createDirectories(Path.of(args[0], "generated"));
        Random random = new Random(Long.parseLong(args[1]));
        for (int i = 1; i <= Integer.parseInt(args[2]); i++) {
            Files.write(folder.resolve("P" + i + ".class"), program("generated/P" + i, random));
        }
    }

    static byte[] program(String name, Random random) {
        // Old class files have no stack maps, so the VM infers their types.
        boolean old = random.nextBoolean();
        ClassWriter writer = new ClassWriter(old ? ClassWriter.COMPUTE_MAXS : ClassWriter.COMPUTE_FRAMES);
        writer.visit(old ? V1_5 : V17, ACC_PUBLIC, name, null, "java/lang/Object", new String[] {"java/lang/Runnable"});
        List<Callee> callees = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            Callee callee = new Callee(name, "m" + i, parameters(random, i == 2 ? 0 : random.nextInt(5)), result(random));
            int access = ACC_STATIC | (random.nextInt(4) == 0 ? ACC_SYNCHRONIZED : 0);
            // A tree, since handlers are added innermost first, after their code.
            MethodNode method = new MethodNode(access, callee.name(), callee.descriptor(), null, null);
            new Flow(random, method, List.copyOf(callees), callee).writeBody();
            method.accept(writer);
            callees.add(callee);
        }

        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "run", "()V", null, null);
        Flow run = new Flow(random, code, callees, callees.get(2));
        Label start = run.here(), handler = new Label(), end = new Label();
        code.visitTryCatchBlock(start, handler, handler, null);
        run.call(callees.get(2));
        run.note();
        run.jump(end, List.of());
        run.writeHandler(handler, end, List.of());
        code.visitLabel(end);
        finish(code);

        code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        finish(code);
        return writer.toByteArray();
    }

    static void finish(MethodVisitor code) {
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
    }

    static List<Kind> parameters(Random random, int count) {
        return random.ints(count, 0, Values.KINDS.length).mapToObj(i -> Values.KINDS[i]).toList();
    }

    /** A narrow result is returned as any int, which the VM must cut down. */
    static Type result(Random random) {
        return random.nextInt(3) == 0 ? Type.getType("" + "ZBCS".charAt(random.nextInt(4))) : parameters(random, 1).get(0).type;
    }
}
