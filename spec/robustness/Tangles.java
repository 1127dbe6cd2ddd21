import static org.objectweb.asm.Opcodes.*;

import org.objectweb.asm.*;

/** Links a small method that would take a verifier without limits very much time or memory, and returns the verdict. */
public class Tangles extends ClassLoader {
    /** Each subroutine calls the next one so many times. */
    static void nest(MethodVisitor code, int levels, int calls) {
        for (int level = 0; level <= levels; level++) {
            Label next = new Label();
            if (level > 0) code.visitVarInsn(ASTORE, level);
            for (int i = 0; i < calls && level < levels; i++) code.visitJumpInsn(JSR, next);
            if (level > 0) code.visitVarInsn(RET, level); else code.visitInsn(RETURN);
            code.visitLabel(next);
        }
    }

    static void blocks(MethodVisitor code, int count, int local) {
        code.visitInsn(ICONST_0);
        code.visitVarInsn(ISTORE, local);
        for (int i = 0; i < count; i++) {
            Label next = new Label();
            code.visitJumpInsn(GOTO, next);
            code.visitLabel(next);
        }
        code.visitInsn(RETURN);
    }

    /** Each store changes the frame, which then flows to the handler. */
    static void stores(MethodVisitor code, int count, int local) {
        Label start = new Label(), end = new Label();
        code.visitTryCatchBlock(start, end, end, null);
        code.visitInsn(ICONST_0);
        code.visitVarInsn(ISTORE, local);
        code.visitLabel(start);
        for (int i = 0; i < count; i++) {
            code.visitInsn(i % 2 == 0 ? ICONST_0 : FCONST_0);
            code.visitVarInsn(i % 2 == 0 ? ISTORE : FSTORE, 0);
        }
        code.visitInsn(RETURN);
        code.visitLabel(end);
        code.visitInsn(ATHROW);
    }

    static String verdict(String shape, int count, int width) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(V1_4, ACC_PUBLIC, "Tangle", null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_STATIC, "m", "()V", null, null);
        code.visitMaxs(1, 65535);
        switch (shape) {
            case "nest" -> nest(code, count, width);
            case "blocks" -> blocks(code, count, width);
            default -> stores(code, count, width);
        }
        byte[] file = writer.toByteArray();
        try {
            new Tangles().defineClass(null, file, 0, file.length).getConstructors();
            return "accepted";
        } catch (VerifyError refusal) {
            return refusal.getMessage();
        }
    }
}
