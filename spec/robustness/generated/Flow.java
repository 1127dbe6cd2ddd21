package generated;

import static generated.Kind.*;
import static org.objectweb.asm.Opcodes.*;

import java.util.*;
import org.objectweb.asm.*;

/** Writes a random method that ends: branches, loops and handlers, all entered with values on the stack. */
class Flow extends Values {
    private static final int DEEPEST = 3;
    private final Type result;
    private int nesting, line;

    Flow(Random random, MethodVisitor code, List<Callee> callees, Callee self) {
        super(random, code, callees);
        result = self.result();
        for (Kind kind : self.parameters()) locals.add(newLocal(kind));
    }

    Local newLocal(Kind kind) {
        freeSlot += kind.width();
        return new Local(freeSlot - kind.width(), kind);
    }

    void writeBody() {
        if (oneIn(5)) freeSlot += 250; // so that the wide forms are needed
        for (Kind kind : KINDS) {
            for (int i = random.nextInt(2); i < 2; i++) {
                locals.add(newLocal(kind));
                pushConstant(kind);
                store(locals.get(locals.size() - 1));
            }
        }
        firstTemporary = freeSlot;
        freeSlot += 4;
        for (int i = 0; i < 6; i++) guarded();
        for (Local local : locals) {
            load(local);
            note();
        }
        Label end = new Label();
        List<Kind> shape = List.of(kindOf(result));
        branchIf(end, shape);
        block();
        arrive(end, shape);
        code.visitInsn(result.getOpcode(IRETURN));
    }

    void block() {
        nesting++;
        if (oneIn(30)) while (stack.size() < 20) push(anyKind());
        for (int i = random.nextInt(nesting == 1 ? 24 : 8); i > 0; i--) {
            code.visitLineNumber(++line, here());
            switch (random.nextInt(nesting < DEEPEST ? 40 : 1)) {
                case 1, 2, 3 -> choose();
                case 4 -> select();
                case 5, 6 -> countedLoop();
                case 7 -> tangle();
                case 8 -> guarded();
                case 9 -> locked();
                default -> step();
            }
        }
        nesting--;
    }

    Label here() {
        Label label = new Label();
        code.visitLabel(label);
        return label;
    }

    /** Places a label that is reached only by jumps. */
    void land(Label label, List<Kind> shape) {
        code.visitLabel(label);
        temporaries.clear();
        effect(stack.size(), shape.toArray(Kind[]::new));
    }

    void arrive(Label label, List<Kind> shape) {
        reach(shape);
        land(label, shape);
    }

    void jump(Label label, List<Kind> shape) {
        reach(shape);
        code.visitJumpInsn(GOTO, label);
    }

    void jumpOn(int opcode, int pops, Label label) {
        code.visitJumpInsn(opcode, label);
        drop(pops);
    }

    /** Leaves an int, or two, or references, and returns a branch that takes them. */
    int condition() {
        switch (random.nextInt(7)) {
            case 0: need(INT); break;
            case 1: case 2: compare(); break;
            case 3: testClass(); break;
            case 4: need(NODE, NODE); return IF_ACMPEQ + random.nextInt(2);
            case 5: need(NODE); return IFNULL + random.nextInt(2);
            default: need(INT, INT); return IF_ICMPEQ + random.nextInt(6);
        }
        return IFEQ + random.nextInt(6);
    }

    /** Branches on some condition, and returns the shape with which it does. */
    List<Kind> branch(Label label) {
        int opcode = condition();
        jumpOn(opcode, opcode >= IF_ICMPEQ && opcode <= IF_ACMPNE ? 2 : 1, label);
        return List.copyOf(stack);
    }

    void branchIf(Label label, List<Kind> shape) {
        reach(shape);
        stack.clear(); // hidden, so that the condition takes none of it
        branch(label);
        stack.addAll(0, shape);
    }

    void choose() {
        Label otherwise = new Label(), end = new Label();
        List<Kind> shape = branch(otherwise);
        block();
        if (oneIn(2)) {
            arrive(otherwise, shape);
            return;
        }
        List<Kind> after = List.copyOf(stack);
        jump(end, after);
        land(otherwise, shape);
        block();
        arrive(end, after);
    }

    void switchTo(Label[] cases) {
        need(INT);
        pushInt(3);
        op(IREM, 2);
        if (oneIn(2)) code.visitTableSwitchInsn(-1, 1, cases[0], cases[1], cases[2], cases[3]);
        else code.visitLookupSwitchInsn(cases[0], new int[] {-2, 0, 2}, Arrays.copyOfRange(cases, 1, 4));
    }

    static Label[] fourLabels() { return new Label[] {new Label(), new Label(), new Label(), new Label()}; }

    void select() {
        Label[] cases = fourLabels();
        Label end = new Label();
        switchTo(cases);
        List<Kind> shape = List.copyOf(stack);
        for (Label each : cases) {
            land(each, shape);
            block();
            if (oneIn(3)) reach(shape);
            else jump(end, shape);
        }
        land(end, shape);
    }

    /** Blocks that go to one another in any order, until their fuel is spent. */
    void tangle() {
        Local fuel = newLocal(INT);
        pushInt(6);
        store(fuel);
        List<Kind> shape = List.copyOf(stack);
        Label[] blocks = fourLabels();
        Label end = new Label();
        for (Label each : blocks) {
            land(each, shape);
            code.visitIincInsn(fuel.slot(), -1);
            load(fuel);
            jumpOn(IFLT, 1, end);
            block();
            branchIf(blocks[random.nextInt(4)], shape);
            if (oneIn(4)) {
                stack.clear();
                switchTo(blocks);
            } else if (oneIn(2)) {
                code.visitIincInsn(anyLocal(INT).slot(), 3);
                jump(blocks[random.nextInt(4)], shape);
            }
        }
        land(end, shape);
    }

    /** Loops as javac writes them, up to an array's length, zero, a local or a constant, and near misses. */
    void countedLoop() {
        if (!oneIn(4)) reach(List.of());
        temporaries.clear();
        int form = random.nextInt(4), step = (1 + random.nextInt(2)) * (form == 0 || oneIn(2) ? 1 : -1);
        int limit = form < 2 ? 0 : INT_EDGES[random.nextInt(INT_EDGES.length)];
        int leave = step > 0 ? IF_ICMPGE + random.nextInt(2) : oneIn(2) ? IF_ICMPLT : IF_ICMPLE;
        if (Math.abs(step) == 1 && form > 0 && oneIn(5)) leave = IF_ICMPEQ;
        Local counter = newLocal(INT), fuel = newLocal(INT), bound = form == 0 ? anyLocal(INTS) : newLocal(INT);
        pushInt(limit - step * random.nextInt(4));
        store(counter);
        pushInt(5);
        store(fuel);
        if (form > 0) {
            pushInt(limit);
            store(bound);
        }
        List<Kind> shape = List.copyOf(stack);
        Label top = new Label(), next = new Label(), exit = new Label(), end = new Label();
        land(top, shape);
        load(counter);
        if (form == 0 || form == 2) load(bound);
        if (form == 0) op(ARRAYLENGTH, 1, INT);
        if (form == 3) pushInt(limit);
        jumpOn(form == 1 ? leave - IF_ICMPEQ + IFEQ : leave, form == 1 ? 1 : 2, exit);
        if (oneIn(2)) block();
        load(counter);
        consume();
        reach(shape);
        code.visitIincInsn(fuel.slot(), -1);
        load(fuel);
        jumpOn(IFLT, 1, end);
        if (oneIn(3)) branchIf(next, shape);
        block();
        arrive(next, shape);
        code.visitIincInsn(counter.slot(), step);
        code.visitJumpInsn(GOTO, top);
        land(end, shape);
        if (oneIn(2)) code.visitIincInsn(counter.slot(), 100);
        land(exit, shape);
        load(counter);
        note();
    }

    /** A try block, whose handler may lie before it. */
    void guarded() {
        Label start = new Label(), finish = new Label(), handler = new Label(), end = new Label();
        List<Kind> before = List.copyOf(stack), after = oneIn(2) ? List.of() : List.of(anyKind());
        boolean handlerFirst = oneIn(3);
        if (handlerFirst) {
            jump(start, before);
            writeHandler(handler, end, after);
        }
        land(start, before);
        code.visitInsn(NOP);
        block();
        code.visitLabel(finish);
        jump(end, after);
        if (!handlerFirst) writeHandler(handler, end, after);
        code.visitTryCatchBlock(start, finish, handler, oneIn(2) ? null : "java/lang/RuntimeException");
        land(end, after);
    }

    void writeHandler(Label handler, Label end, List<Kind> shape) {
        land(handler, List.of());
        code.visitMethodInsn(INVOKESTATIC, NODE_CLASS, "caught", "(Ljava/lang/Throwable;)V", false);
        jump(end, shape);
    }

    void locked() {
        Local lock = newLocal(NODE);
        pushConstant(NODE);
        op(DUP, 0, NODE);
        store(lock);
        op(MONITORENTER, 1);
        guarded();
        load(lock);
        op(MONITOREXIT, 1);
    }
}
