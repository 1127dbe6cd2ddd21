package generated;

import static generated.Kind.*;
import static org.objectweb.asm.Opcodes.*;

import java.util.*;
import org.objectweb.asm.*;

/** Writes random straight-line bytecode, keeping track of the operand stack so that it verifies. */
class Values {
    static final String NODE_CLASS = "generated/Node";
    static final Kind[] KINDS = Kind.values();
    static final int[] INT_EDGES = {0, 1, -1, 2, 3, 31, 32, 33, 64, 127, -128, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE};
    static final long[] LONG_EDGES = {0, 1, -1, 7, 1L << 31, (1L << 32) - 1, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
    static final double[] REAL_EDGES = {0, -0.0, 1, 2, -1.5, 0.1, 3e9, 1e19, 1e-45, Double.NaN, 1 / 0.0, -1 / 0.0};

    record Local(int slot, Kind kind) {}
    record Callee(String owner, String name, List<Kind> parameters, Type result) {
        String descriptor() {
            return Type.getMethodDescriptor(result, parameters.stream().map(kind -> kind.type).toArray(Type[]::new));
        }
    }

    final Random random;
    final MethodVisitor code;
    final List<Callee> callees;
    final List<Kind> stack = new ArrayList<>();
    /** These keep one type throughout. */
    final List<Local> locals = new ArrayList<>();
    /** These overlap, change type, and are forgotten where paths join. */
    final List<Local> temporaries = new ArrayList<>();
    int freeSlot, firstTemporary;

    Values(Random random, MethodVisitor code, List<Callee> callees) {
        this.random = random;
        this.code = code;
        this.callees = callees;
    }

    boolean oneIn(int n) { return random.nextInt(n) == 0; }
    <T> T any(List<T> items) { return items.get(random.nextInt(items.size())); }
    Kind anyKind() { return oneIn(3) ? INT : KINDS[random.nextInt(KINDS.length)]; }
    Kind top() { return stack.get(stack.size() - 1); }
    void drop(int count) { stack.subList(stack.size() - count, stack.size()).clear(); }

    Local anyLocal(Kind kind) {
        List<Local> all = new ArrayList<>(locals);
        all.addAll(temporaries);
        all.removeIf(local -> local.kind != kind);
        return any(all);
    }

    void op(int opcode, int pops, Kind... pushes) {
        code.visitInsn(opcode);
        effect(pops, pushes);
    }

    void effect(int pops, Kind... pushes) {
        drop(pops);
        stack.addAll(List.of(pushes));
    }

    void pushInt(int value) {
        if (value >= -1 && value <= 5) code.visitInsn(ICONST_0 + value);
        else if (value == (short) value) code.visitIntInsn(value == (byte) value ? BIPUSH : SIPUSH, value);
        else code.visitLdcInsn(value);
        stack.add(INT);
    }

    void pushConstant(Kind kind) {
        double real = oneIn(2) ? random.nextGaussian() : REAL_EDGES[random.nextInt(REAL_EDGES.length)];
        switch (kind) {
            case INT -> { pushInt(oneIn(4) ? random.nextInt() : INT_EDGES[random.nextInt(INT_EDGES.length)]); drop(1); }
            case LONG -> code.visitLdcInsn(oneIn(4) ? random.nextLong() : LONG_EDGES[random.nextInt(LONG_EDGES.length)]);
            case FLOAT -> code.visitLdcInsn((float) real);
            case DOUBLE -> code.visitLdcInsn(real);
            case NODE -> {
                String name = oneIn(2) ? NODE_CLASS : NODE_CLASS + "$Leaf";
                code.visitTypeInsn(NEW, name);
                code.visitInsn(DUP);
                code.visitLdcInsn(random.nextInt());
                code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "(I)V", false);
            }
            case INTS -> { pushInt(2 + random.nextInt(3)); drop(1); code.visitIntInsn(NEWARRAY, T_INT); }
        }
        stack.add(kind);
    }

    void load(Local local) {
        code.visitVarInsn(local.kind.opcode(ILOAD), local.slot);
        stack.add(local.kind);
    }

    void store(Local local) {
        code.visitVarInsn(local.kind.opcode(ISTORE), local.slot);
        drop(1);
    }

    void push(Kind kind) {
        if (kind.compareTo(NODE) >= 0 && oneIn(40)) {
            op(ACONST_NULL, 0, kind);
            code.visitTypeInsn(CHECKCAST, kind.type.getInternalName());
        } else if (oneIn(3)) pushConstant(kind);
        else load(anyLocal(kind));
    }

    /** Makes the stack end with these, using what is there if it fits. */
    void need(Kind... kinds) {
        int have = Math.min(kinds.length, stack.size());
        while (!stack.subList(stack.size() - have, stack.size()).equals(List.of(kinds).subList(0, have))) have--;
        for (int i = oneIn(8) ? 0 : have; i < kinds.length; i++) push(kinds[i]);
    }

    void note() {
        code.visitMethodInsn(INVOKESTATIC, NODE_CLASS, "note", "(" + top().type + ")V", false);
        drop(1);
    }

    void consume() {
        if (oneIn(2)) note();
        else store(anyLocal(top()));
    }

    /** Brings the stack to a shape, as paths that join must. */
    void reach(List<Kind> shape) {
        while (stack.size() > shape.size() || !stack.equals(shape.subList(0, stack.size()))) consume();
        while (stack.size() < shape.size()) push(shape.get(stack.size()));
    }

    void storeTemporary() {
        Local added = new Local(firstTemporary + random.nextInt(3), top());
        temporaries.removeIf(old -> old.slot < added.slot + added.kind.width() && added.slot < old.slot + old.kind.width());
        temporaries.add(added);
        store(added);
        if (oneIn(2)) load(added);
    }

    /** How many values fill exactly so many slots below the top `skipped`, or -1. */
    int valuesIn(int slots, int skipped) {
        int count = 0;
        for (int i = stack.size() - 1 - skipped; slots > 0 && i >= 0; i--, count++) slots -= stack.get(i).width();
        return slots == 0 ? count : -1;
    }

    void shuffle() {
        int width = 1 + random.nextInt(2), under = random.nextInt(3), size = stack.size();
        int copied = valuesIn(width, 0), passed = copied < 0 ? -1 : valuesIn(under, copied);
        if (passed < 0) return;
        if (width == 1 && under == 1 && oneIn(2)) {
            code.visitInsn(SWAP);
            Collections.swap(stack, size - 1, size - 2);
        } else if (oneIn(8)) {
            op(POP + width - 1, copied);
        } else {
            code.visitInsn(DUP + 3 * (width - 1) + under);
            stack.addAll(size - copied - passed, List.copyOf(stack.subList(size - copied, size)));
        }
    }

    void calculate(Kind kind) {
        boolean whole = kind == INT || kind == Kind.LONG;
        int choice = random.nextInt(whole ? 14 : 8);
        if (choice < 5) {
            need(kind, kind);
            op(kind.opcode(IADD + 4 * choice), 1);
        } else if (choice == 5) {
            need(kind);
            if (kind == INT && oneIn(2)) op(I2B + random.nextInt(3), 0);
            else op(kind.opcode(INEG), 0);
        } else if (choice < 8) {
            int other = random.nextInt(3);
            need(kind);
            op(I2L + 3 * kind.ordinal() + other, 1, KINDS[other < kind.ordinal() ? other : other + 1]);
        } else {
            need(kind, choice < 11 ? INT : kind);
            op(kind.opcode(ISHL + 2 * (choice - 8)), 1);
        }
    }

    /** A tree as javac writes it, which the translator turns into chains that keep results in registers. */
    void expression(Kind kind, int depth) {
        if (depth > 0 && !oneIn(5)) {
            expression(kind, depth - 1);
            expression(kind, depth - 1);
            op(kind.opcode(IADD + 4 * random.nextInt(4)), 1);
        } else if (oneIn(4)) {
            code.visitFieldInsn(GETSTATIC, NODE_CLASS, "static" + kind, kind.type.toString());
            stack.add(kind);
        } else {
            push(kind);
        }
    }

    /** Leaves an int. */
    void compare() {
        Kind kind = KINDS[1 + random.nextInt(3)];
        need(kind, kind);
        op(kind == Kind.LONG ? LCMP : (kind == Kind.FLOAT ? FCMPL : DCMPL) + random.nextInt(2), 2, INT);
    }

    /** Leaves an int. */
    void testClass() {
        need(NODE);
        code.visitTypeInsn(INSTANCEOF, NODE_CLASS + "$Leaf");
        effect(1, INT);
    }

    void accessField(Kind kind) {
        int opcode = GETSTATIC + random.nextInt(4);
        if (opcode == PUTSTATIC) need(kind);
        if (opcode == GETFIELD) need(NODE);
        if (opcode == PUTFIELD) need(NODE, kind);
        if (opcode == GETFIELD && oneIn(2)) code.visitMethodInsn(INVOKEVIRTUAL, NODE_CLASS, "get" + kind, "()" + kind.type, false);
        else code.visitFieldInsn(opcode, NODE_CLASS, (opcode < GETFIELD ? "static" : "") + kind, kind.type.toString());
        drop(opcode == GETSTATIC ? 0 : opcode == PUTFIELD ? 2 : 1);
        if (opcode == GETSTATIC || opcode == GETFIELD) stack.add(kind);
    }

    void accessElement() {
        char letter = "IIIBCSJFD".charAt(random.nextInt(9));
        Kind kind = KINDS[Math.max(0, "IJFD".indexOf(letter))];
        if (letter == 'I') need(INTS);
        else code.visitFieldInsn(GETSTATIC, NODE_CLASS, "" + letter, "[" + letter);
        if (letter == 'I') drop(1);
        if (oneIn(10)) push(INT);
        else pushInt(random.nextInt(2));
        Type element = Type.getType("" + letter);
        if (oneIn(2)) {
            op(element.getOpcode(IALOAD), 1, kind);
        } else {
            push(kind);
            op(element.getOpcode(IASTORE), 2);
        }
    }

    void call(Callee callee) {
        need(callee.parameters.toArray(Kind[]::new));
        code.visitMethodInsn(INVOKESTATIC, callee.owner, callee.name, callee.descriptor(), false);
        effect(callee.parameters.size(), kindOf(callee.result));
    }

    static Kind kindOf(Type type) {
        return Arrays.stream(KINDS).filter(kind -> kind.type.equals(type)).findFirst().orElse(INT);
    }

    void step() {
        switch (random.nextInt(stack.isEmpty() ? 14 : 21)) {
            case 0, 1, 2 -> push(anyKind());
            case 3, 4, 5 -> calculate(KINDS[oneIn(2) ? 0 : random.nextInt(4)]);
            case 6 -> expression(KINDS[oneIn(4) ? random.nextInt(2) : 2 + random.nextInt(2)], 1 + random.nextInt(3));
            case 7, 8 -> accessField(anyKind());
            case 9 -> accessElement();
            case 10 -> code.visitIincInsn(anyLocal(INT).slot, oneIn(4) ? -30000 : 1);
            case 11 -> { if (oneIn(2)) compare(); else testClass(); }
            case 12 -> { need(INTS); op(ARRAYLENGTH, 1, INT); }
            case 13 -> { if (!callees.isEmpty() && oneIn(2)) call(any(callees)); }
            case 14, 15, 16 -> shuffle();
            case 17, 18 -> store(anyLocal(top()));
            case 19 -> storeTemporary();
            default -> note();
        }
    }
}
